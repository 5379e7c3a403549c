pub fn chained(limit: Option<u32>) -> bool {
    if let Some(n) = limit && n > 3 { //~ drop operand n > 3 => not-infected
        return true;
    }
    false
}

pub async fn awaits(n: u32) -> u32 {
    async { n }.await * 3 //~ replace * with + => infected
}

pub fn threaded(n: u32) -> u32 {
    let worker = std::thread::spawn(move || n + 4); //~ replace + with - => not-propagated
    worker.join().unwrap() / 100
}

#[test]
fn runs_the_newer_ones() {
    fn sendable<T: Send>(value: T) -> T {
        value
    }
    chained(Some(9));
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    let _ = std::pin::pin!(sendable(awaits(2))).poll(&mut context);
    threaded(6);
}
