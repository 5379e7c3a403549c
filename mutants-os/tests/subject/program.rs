//! Behaves and misbehaves on request. The tests compile it against the runtime.

use std::net::{TcpListener, UdpSocket};
#[cfg(unix)]
use std::os::unix::{net::UnixListener, process::parent_id};
use std::process::{Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::{env, fs, hint::black_box, thread, time::Duration};

fn main() {
    let words: Vec<String> = env::args().skip(1).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let pause = Duration::from_millis(200);
    match words[..] {
        ["switch"] => {
            let (mask, any) = (__mutants::enter(10), __mutants::any(&[11, 12]));
            __mutants::reach(&[99]);
            __mutants::step(0);
            println!("{mask:x} {any} {}", __mutants::on(12));
        }
        ["stray"] => {
            let (mask, any) = (__mutants::enter(100), __mutants::any(&[100, u32::MAX]));
            println!("{mask:x} {any} {}", __mutants::on(u32::MAX));
        }
        // SAFETY: there is a board, and the byte is within its trace area.
        ["trace"] => unsafe { *__mutants::trace().add(__mutants::TRACE_BYTES - 1) += 7 },
        ["steps", count] => (0..count.parse::<u64>().unwrap()).for_each(|_| __mutants::step(0)),
        ["calls", calls, turns] => (0..calls.parse::<u64>().unwrap()).for_each(|_| {
            __mutants::enter(0);
            (0..turns.parse::<u64>().unwrap()).for_each(|_| __mutants::step(0));
        }),
        ["resumes", turns] => {
            __mutants::enter(0);
            for _ in 0..turns.parse::<u64>().unwrap() {
                __mutants::resume(0);
                __mutants::step(0);
            }
        }
        ["allocate"] => {
            let blocks: Vec<_> = (0..1024).map(|_| black_box(vec![1u8; 1 << 20])).collect();
            thread::park();
            drop(blocks);
        }
        ["mutex"] => {
            let lock = Mutex::new(());
            let _held = lock.lock();
            thread::scope(|scope| scope.spawn(|| drop(lock.lock())).join().unwrap());
        }
        #[cfg(unix)]
        [kind @ ("socket-pair" | "timed-socket")] => {
            let (mut near, _far) = std::os::unix::net::UnixStream::pair().unwrap();
            near.set_read_timeout((kind == "timed-socket").then_some(pause))
                .unwrap();
            _ = std::io::Read::read(&mut near, &mut [0]);
        }
        #[cfg(unix)]
        ["client", path] => {
            let mut server = std::os::unix::net::UnixStream::connect(path).unwrap();
            _ = std::io::Read::read(&mut server, &mut [0]);
        }
        ["output-of", word] => {
            Command::new(env::current_exe().unwrap())
                .arg(word)
                .output()
                .unwrap();
        }
        ["with-no-environment", ..] => {
            let mut child = Command::new(env::current_exe().unwrap());
            child.args(&words[1..]).env_clear().status().unwrap();
        }
        ["abandon"] => {
            let mut orphan = Command::new(env::current_exe().unwrap());
            orphan
                .arg("listen")
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            orphan.spawn().unwrap();
            while fs::read("port").unwrap_or_default().is_empty() {
                thread::sleep(pause / 100);
            }
        }
        ["listen"] => {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            fs::write("port", listener.local_addr().unwrap().port().to_string()).unwrap();
            thread::sleep(pause * 1000);
        }
        ["print", count] => (0..count.parse::<u64>().unwrap()).for_each(|_| println!()),
        ["spin"] => loop {},
        // Fails if the file is there already, and leaves it unless it is to unlock.
        [action @ ("lock" | "lock-and-unlock"), folder] => {
            let folder = if folder == "temporary" {
                env::temp_dir()
            } else {
                folder.into()
            };
            fs::File::create_new(folder.join("lock")).unwrap();
            thread::sleep(pause / 10);
            if action != "lock" {
                fs::remove_file(folder.join("lock")).unwrap();
            }
        }
        ["is-locked"] => {
            thread::sleep(pause / 20);
            print!("{}", fs::exists("lock").unwrap());
        }
        ["timed-wait"] => {
            let (_sender, receiver) = mpsc::channel::<()>();
            receiver.recv_timeout(pause).unwrap_err();
        }
        ["join-sleeper"] => thread::spawn(move || thread::sleep(pause)).join().unwrap(),
        ["tcp", port] => {
            let _listener = TcpListener::bind(("127.0.0.1", port.parse().unwrap())).unwrap();
            thread::sleep(pause / 10);
        }
        ["udp", port] => {
            let _socket = UdpSocket::bind(("127.0.0.1", port.parse().unwrap())).unwrap();
            thread::sleep(pause / 10);
        }
        #[cfg(unix)]
        ["unix", path] => drop(UnixListener::bind(path).unwrap()),
        ["remove-tree", path] => fs::remove_dir_all(path).unwrap(),
        // SAFETY: there is no such signal, so nothing is sent even if the call goes through.
        #[cfg(unix)]
        ["misaim", pid] => {
            unsafe { kill(pid.parse().unwrap_or(parent_id() as i32), 1000) };
            print!("{:?}", std::io::Error::last_os_error().kind());
        }
        _ => panic!("unknown request {words:?}"),
    }
}

#[cfg(unix)]
extern "C" {
    fn kill(pid: i32, signal: i32) -> i32;
}
