//! Behaves and misbehaves on request. The tests compile it against the runtime.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::{net::UnixListener, process::parent_id};
use std::process::Command;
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
            __mutants::step();
            println!("{mask:x} {any} {}", __mutants::on(12));
        }
        ["stray"] => {
            let (mask, any) = (__mutants::enter(100), __mutants::any(&[100, u32::MAX]));
            println!("{mask:x} {any} {}", __mutants::on(u32::MAX));
        }
        // SAFETY: there is a board, and the byte is within its trace area.
        ["trace"] => unsafe { *__mutants::trace().add(__mutants::TRACE_BYTES - 1) += 7 },
        ["steps", count] => (0..count.parse::<u64>().unwrap()).for_each(|_| __mutants::step()),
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
        ["output-of", word] => {
            Command::new(env::current_exe().unwrap())
                .arg(word)
                .output()
                .unwrap();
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
        ["unix", path] => drop(UnixListener::bind(path).unwrap()),
        ["remove-tree", path] => fs::remove_dir_all(path).unwrap(),
        // SAFETY: there is no such signal, so nothing is sent even if the call goes through.
        ["misaim", pid] => {
            unsafe { kill(pid.parse().unwrap_or(parent_id() as i32), 1000) };
            print!("{:?}", std::io::Error::last_os_error().kind());
        }
        _ => panic!("unknown request {words:?}"),
    }
}

extern "C" {
    fn kill(pid: i32, signal: i32) -> i32;
}
