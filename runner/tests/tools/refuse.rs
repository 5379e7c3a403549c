//! `refuse CALL,... COMMAND...` runs a command in which those system calls fail, as in a sandbox.

use std::os::unix::process::CommandExt;

#[repr(C)]
struct Step(u16, u8, u8, u32);

#[repr(C)]
struct Filter(u16, *const Step);

unsafe extern "C" {
    fn prctl(option: i32, ...) -> i32;
}

fn main() {
    let words: Vec<String> = std::env::args().collect();
    let number = |x86_64, aarch64| {
        if cfg!(target_arch = "x86_64") {
            x86_64
        } else {
            aarch64
        }
    };
    let load = |offset| Step(0x20, 0, 0, offset);
    let unless = |value, skip| Step(0x15, 0, skip, value);
    let fail = || Step(0x06, 0, 0, 0x5_0001);
    let mut steps = Vec::new();
    for call in words[1].split(',') {
        steps.push(load(0));
        match call {
            "fallocate" => steps.push(unless(number(285, 47), 1)),
            "process_vm_readv" => steps.push(unless(number(310, 270), 1)),
            "seccomp" => steps.push(unless(number(317, 277), 1)),
            "subreaper" => steps.extend([unless(number(157, 167), 3), load(16), unless(36, 1)]),
            _ => panic!("unknown call {call}"),
        }
        steps.push(fail());
    }
    steps.push(Step(0x06, 0, 0, 0x7fff_0000));
    let filter = Filter(steps.len() as u16, steps.as_ptr());
    // SAFETY: `PR_SET_NO_NEW_PRIVS`, then `PR_SET_SECCOMP` with a filter that outlives the call.
    unsafe {
        assert_eq!(prctl(38, 1usize, 0usize, 0usize, 0usize), 0);
        assert_eq!(prctl(22, 2usize, &raw const filter), 0);
    }
    panic!(
        "{}",
        std::process::Command::new(&words[2])
            .args(&words[3..])
            .exec()
    );
}
