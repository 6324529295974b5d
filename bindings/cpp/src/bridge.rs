//! The facade's calls as cxx exposes them. cxx aborts on a panic, so each that could goes through [`guarded`].

// cxx's macro writes the `unsafe` of the boundary.
#![allow(unsafe_code)]

use std::pin::Pin;

use fanlight_facade::{Cancelled, catch_panic};

#[cxx::bridge(namespace = "fanlight::bridge")]
mod ffi {
    unsafe extern "C++" {
        include!("fanlight/observer.hpp");
        type Observer;
        fn progress(self: Pin<&mut Observer>, fraction: f32) -> bool;
        fn update(self: Pin<&mut Observer>, results: Box<Results>) -> bool;
        fn cancelled(self: Pin<&mut Observer>);
    }

    extern "Rust" {
        fn set_worker_folder(folder: &str);
        fn tool(request: &str) -> Result<String>;

        type Meshes;
        fn no_meshes() -> Box<Meshes>;
        fn add(self: &mut Meshes, header: &str, vertices_m: &[f64], triangles: &[u32]) -> Result<()>;

        type Session;
        fn open(origin: &str, threads: usize) -> Result<Box<Session>>;
        fn edit(self: &Session, meshes: Box<Meshes>, edits: &str) -> Result<u64>;
        fn cancel(self: &Session);
        fn run(self: &Session, request: &str, observer: Pin<&mut Observer>) -> Result<Box<Results>>;

        type Results;
        fn revision(self: &Results) -> u64;
        fn is_final(self: &Results) -> bool;
        fn summary(self: &Results) -> Result<String>;
        unsafe fn metric<'a>(self: &'a Results, name: &str) -> Result<&'a [f64]>;
        fn positions_m(self: &Results) -> Result<&[f64]>;
        fn sensor_rooms(self: &Results) -> Result<&[i32]>;
        fn answered_by(self: &Results) -> &[u8];
        fn cells_m(self: &Results) -> Result<&[f64]>;
        fn colours(self: &Results, metric: &str) -> Result<Vec<u8>>;
        unsafe fn file<'a>(self: &'a Results, name: &str) -> Result<&'a [u8]>;
        fn write(self: &Results, folder: &str) -> Result<()>;
    }
}

/// cxx turns the text into an exception.
fn guarded<T>(call: impl FnOnce() -> anyhow::Result<T>) -> Result<T, String> {
    catch_panic(call).map_err(|error| format!("{error:#}"))
}

fn set_worker_folder(folder: &str) {
    fanlight_facade::set_worker_folder(folder.into());
}

fn tool(request: &str) -> Result<String, String> {
    guarded(|| fanlight_facade::tool(request))
}

#[derive(Default)]
struct Meshes(Vec<fanlight_session::Edit>);

fn no_meshes() -> Box<Meshes> {
    Box::default()
}

impl Meshes {
    fn add(&mut self, header: &str, vertices_m: &[f64], triangles: &[u32]) -> Result<(), String> {
        guarded(|| fanlight_facade::mesh(header, vertices_m, triangles).map(|mesh| self.0.push(mesh)))
    }
}

struct Session(fanlight_facade::Session);

fn open(origin: &str, threads: usize) -> Result<Box<Session>, String> {
    guarded(|| Ok(Box::new(Session(fanlight_facade::Session::open(origin, threads)?))))
}

impl Session {
    #[allow(clippy::boxed_local, reason = "cxx passes ownership only in a box")]
    fn edit(&self, meshes: Box<Meshes>, edits: &str) -> Result<u64, String> {
        guarded(|| self.0.edit(meshes.0, edits))
    }

    fn cancel(&self) {
        self.0.cancel();
    }

    fn run(&self, request: &str, mut observer: Pin<&mut ffi::Observer>) -> Result<Box<Results>, String> {
        guarded(|| {
            let results = self.0.run(request, &mut |fraction, update| {
                update.is_none_or(|update| observer.as_mut().update(Box::new(Results(update))))
                    && observer.as_mut().progress(fraction)
            });
            if results.as_ref().is_err_and(|error| error.is::<Cancelled>()) {
                observer.cancelled();
            }
            Ok(Box::new(Results(results?)))
        })
    }
}

pub struct Results(fanlight_facade::Results);

impl Results {
    fn revision(&self) -> u64 {
        self.0.revision()
    }

    fn is_final(&self) -> bool {
        self.0.is_final()
    }

    fn summary(&self) -> Result<String, String> {
        guarded(|| Ok(self.0.summary()))
    }

    fn metric(&self, name: &str) -> Result<&[f64], String> {
        guarded(|| self.0.metric(name))
    }

    fn positions_m(&self) -> Result<&[f64], String> {
        guarded(|| Ok(self.0.positions_m()))
    }

    fn sensor_rooms(&self) -> Result<&[i32], String> {
        guarded(|| Ok(self.0.sensor_rooms()))
    }

    fn answered_by(&self) -> &[u8] {
        self.0.answered_by()
    }

    fn cells_m(&self) -> Result<&[f64], String> {
        guarded(|| Ok(self.0.cells_m()))
    }

    fn colours(&self, metric: &str) -> Result<Vec<u8>, String> {
        guarded(|| self.0.colours(metric))
    }

    fn file(&self, name: &str) -> Result<&[u8], String> {
        guarded(|| self.0.file(name))
    }

    fn write(&self, folder: &str) -> Result<(), String> {
        guarded(|| self.0.write(folder.as_ref()))
    }
}
