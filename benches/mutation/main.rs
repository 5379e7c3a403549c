//! `cargo bench`. For whole runs on published crates, beside other tools, see `compare.py`.

mod strategies;
mod switch;
mod weaving;

use std::path::Path;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

criterion::criterion_group!(all, strategies::bench, switch::bench, weaving::bench);
criterion::criterion_main!(all);
