//! Lanes with the tracer.

use crate::support::*;
use crate::world::*;
use mutants_os::{End, Job};
use std::{fs, net::TcpListener, thread};

impl World {
    /// Runs each job several times, in a lane of its own, all at once.
    fn race(&self, jobs: &[&Job]) {
        thread::scope(|scope| {
            for job in jobs {
                let mut lane = self.lane();
                scope.spawn(move || (0..5).for_each(|_| assert!(passes(&mut lane, job).isolated)));
            }
        });
    }
}

#[test]
fn damage_is_undone() {
    let world = World::new();
    let (mut lane, before) = (world.lane(), world.state());
    let scripts = [
        "echo x > link/real; echo y > link/new",
        "cd link; rm real",
        "mv ../outside/other ../outside/data .",
        "mv src ../outside/data/away",
        "mkdir ../fresh; echo x > ../fresh/file; mv ../fresh ../outside/data/fresh; rm link/*l",
    ];
    let programs = ["remove-tree src", "unix socket"].map(|words| world.inside(subject(words)));
    for job in DAMAGE
        .iter()
        .chain(&scripts)
        .map(|script| world.script(script))
        .chain(programs)
    {
        passes(&mut lane, &job);
        // The time of a folder elsewhere is not put back.
        world.sh("touch -d 2020-01-01 outside/data");
        assert_eq!(world.state(), before, "{:?}", job.args);
    }
}

#[test]
fn undoing_follows_no_link_that_the_job_made() {
    let world = World::new();
    let before = world.state();
    let job = world.script("mkdir new; touch new/other; rm -r new; ln -s ../outside new");
    passes(&mut world.lane(), &job);
    assert_eq!(world.state(), before);
}

#[test]
fn in_a_temporary_folder_only_new_paths_are_undone() {
    let world = World::new();
    let job = world
        .script("cd ../outside; mkdir -p data new/er; touch new/er/f; rm other; echo x > other");
    passes(&mut world.lane(), &job);
    assert_eq!(
        world.sh("ls outside; cat outside/other"),
        "data\nother\nx\n"
    );
}

#[test]
fn a_temporary_folder_of_its_own_is_new_for_each_job_and_keeps_nothing_that_was_moved_there() {
    let (world, mut lane) = (World::new(), None);
    let before = world.state();
    let is_new = r#"[ -z "$(ls -A $TMPDIR)" ] && ls -ld $TMPDIR | grep -q ^drwx"#;
    for damage in [
        "mkdir -p $TMPDIR/a/b; chmod 0 $TMPDIR/a",
        "chmod 500 $TMPDIR",
        "rmdir $TMPDIR",
        "mv a src $TMPDIR",
        "mkdir $TMPDIR/d; touch $TMPDIR/d/x $TMPDIR/y; mv $TMPDIR/y a; mv $TMPDIR/d/x $TMPDIR/d .",
        "ln -s $PWD $TMPDIR/way; echo x > $TMPDIR/way/a",
        "true",
    ] {
        let job = Job {
            has_own_temporary: true,
            ..world.script(&format!("{is_new} || exit 1; {damage}"))
        };
        passes(lane.get_or_insert_with(|| world.lane()), &job);
        assert_eq!(world.state(), before, "{damage}");
    }
}

#[test]
fn what_somebody_else_wrote_meanwhile_stays() {
    let world = World::new();
    let job =
        world.script("mkdir new; touch new/mine; until [ -e new/theirs ]; do sleep 0.01; done");
    thread::scope(|scope| {
        scope.spawn(|| passes(&mut world.lane(), &job));
        eventually(|| world.path("shadow/new/mine").exists());
        world.sh("echo edited > shadow/a; touch shadow/new/theirs");
    });
    assert_eq!(world.sh("cat shadow/a; ls shadow/new"), "edited\ntheirs\n");
}

#[test]
fn jobs_never_see_each_others_files() {
    let world = World::new();
    let before = world.state();
    let writer = world.script(r#"grep -q a a; echo $$ > a; mkdir new; sleep 0.02; grep -qx $$ a"#);
    let mover = world.script("mv src gone; sleep 0.02");
    let reader = world.script("grep -q a a; grep -q c src/deep/c; [ ! -e new ]");
    let lister = world.script(r#"sleep 0.01; [ "$(echo *)" = "a link src" ]"#);
    let temporary = world.script("mkdir ../fixed; sleep 0.02");
    world.race(&[
        &writer, &writer, &mover, &reader, &lister, &temporary, &temporary,
    ]);
    // Jobs that overlap can leave a folder's time later than it was.
    world.sh("touch -d 2020-01-01 shadow");
    assert_eq!(world.state(), before);
}

#[test]
fn the_first_write_waits_for_a_job_whose_reads_are_unseen() {
    let world = World::new();
    let own = world.path("own");
    fs::create_dir(&own).unwrap();
    let reader = Job {
        env: vec![("TMPDIR".into(), Some(own.clone().into()))],
        ..world.script("touch $TMPDIR/begun; for n in $(seq 20); do grep -q a a; sleep 0.01; done")
    };
    thread::scope(|scope| {
        let mut lane = world.lane();
        scope.spawn(|| passes(&mut world.lane(), &reader));
        eventually(|| own.join("begun").exists());
        passes(&mut lane, &world.script("rm a; sleep 0.1"));
    });
}

#[test]
fn jobs_take_turns_at_a_fixed_port() {
    let free = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let [tcp, udp] = ["tcp", "udp"].map(|kind| subject(&format!("{kind} {free}")));
    World::new().race(&[&tcp, &tcp, &udp, &udp]);
}

#[test]
fn a_job_runs_beside_one_that_writes_other_files_unless_it_is_to_run_alone() {
    let world = World::new();
    let holder = world.script("touch held; until [ -e ../go ]; do sleep 0.01; done");
    // No claim covers a path through /proc, so this sees what the other job has written.
    let alone = Job {
        alone: true,
        ..world.script("[ ! -e /proc/self/cwd/held ]")
    };
    thread::scope(|scope| {
        scope.spawn(|| passes(&mut world.lane(), &holder));
        eventually(|| world.path("shadow/held").exists());
        passes(
            &mut world.lane(),
            &world.script("touch mine; [ -e /proc/self/cwd/held ]"),
        );
        scope.spawn(|| passes(&mut world.lane(), &alone));
        thread::sleep(AGES / 600);
        fs::write(world.path("go"), "").unwrap();
    });
}

#[test]
fn a_job_that_is_ended_is_undone_too() {
    let world = World::new();
    let before = world.state();
    let mut job = world.script("rm a; yes");
    job.limits.output = Some(1);
    assert!(matches!(
        world.lane().run(&job).unwrap().end,
        End::Exceeded(_)
    ));
    assert_eq!(world.state(), before);
}

#[test]
fn access_is_recorded_with_or_without_a_guard() {
    let world = World::new();
    let job = Job {
        record_access: true,
        env: vec![("TMPDIR".into(), Some(world.path("shadow/src").into()))],
        ..world.script("cat link/real; [ -e absent ] || echo > new; echo > $TMPDIR/f 2> /dev/null")
    };
    for mut lane in [world.lane(), lane()] {
        let access = passes(&mut lane, &job).access.unwrap();
        for name in ["shadow/link/real", "outside/data/real", "shadow/absent"] {
            assert!(
                access.read.contains(&world.path(name)),
                "{name} in {access:?}"
            );
        }
        assert!(!access.read.contains(&world.path("shadow/a")) && !access.network);
        assert_eq!(access.written, [world.path("shadow/new")].into());
        let server = Job {
            record_access: true,
            ..subject("tcp 0")
        };
        assert!(passes(&mut lane, &server).access.unwrap().network);
    }
}

#[test]
fn under_another_tracer_there_is_none() {
    let world = World::new();
    let before = world.state();
    let damage = "set -e; mkdir new; touch new/file; rm -r src link; echo x >> a";
    let job = Job {
        program: mutants_os::own_executable(),
        args: vec!["--as-runner".into(), world.path("").into(), damage.into()],
        record_access: true,
        ..shell("")
    };
    let output = passes(&mut lane(), &job).output;
    assert_eq!(
        output,
        "Exited(0) access=false isolated=true\nExited(0) access=false isolated=true\n"
    );
    assert_eq!(world.state(), before);
}

#[test]
fn a_job_cannot_signal_everybody_or_its_supervisor_or_init() {
    let world = World::new();
    let mut lane = world.lane();
    for words in ["misaim -1", "misaim parent"] {
        assert_eq!(
            lane.run(&subject(words)).unwrap().end,
            End::Signalled(libc::SIGSYS)
        );
    }
    assert_eq!(
        passes(&mut lane, &subject("misaim 1")).output,
        "PermissionDenied"
    );
    assert_eq!(
        passes(&mut lane, &subject("misaim 0")).output,
        "InvalidInput"
    );
    passes(&mut lane, &shell("kill -0 $PPID"));
}

#[test]
fn threads_are_counted_and_processes_are_not() {
    for (words, threads) in [("join-sleeper", 1), ("output-of switch", 0)] {
        let job = Job {
            record_access: true,
            ..subject(words)
        };
        assert_eq!(passes(&mut lane(), &job).access.unwrap().threads, threads);
    }
}
