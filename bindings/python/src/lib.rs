//! The native half of the Python package. `python/fanlight` gives it Python's manners.

use std::ffi::OsString;
use std::path::PathBuf;

use numpy::ndarray::ArrayView1;
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

pyo3::create_exception!(fanlight, Error, PyException, "Bad input, or a plugin that failed.");
pyo3::create_exception!(fanlight, Cancelled, Error, "An edit or `Session.cancel` ended the run.");

/// Works without the GIL, and turns an error or a panic into an exception.
fn detached<T: Send>(py: Python, work: impl FnOnce() -> anyhow::Result<T> + Send) -> PyResult<T> {
    py.detach(|| fanlight_facade::catch_panic(work)).map_err(|error| match error.is::<fanlight_facade::Cancelled>() {
        true => Cancelled::new_err("cancelled"),
        false => Error::new_err(format!("{error:#}")),
    })
}

#[pyclass(frozen, module = "fanlight._native")]
struct Session(fanlight_facade::Session);

type Mesh<'py> = (String, PyReadonlyArray1<'py, f64>, PyReadonlyArray1<'py, u32>);

#[pymethods]
impl Session {
    #[new]
    fn new(py: Python, origin: &str, threads: usize) -> PyResult<Self> {
        detached(py, || fanlight_facade::Session::open(origin, threads).map(Self))
    }

    fn edit(&self, py: Python, meshes: Vec<Mesh>, edits: &str) -> PyResult<u64> {
        // Read under the GIL, so that no other thread changes the arrays meanwhile.
        let read = |(header, vertices_m, triangles): &Mesh| {
            fanlight_facade::mesh(header, vertices_m.as_slice()?, triangles.as_slice()?)
        };
        let meshes: anyhow::Result<_> = meshes.iter().map(read).collect();
        detached(py, || self.0.edit(meshes?, edits))
    }

    fn cancel(&self) {
        self.0.cancel();
    }

    /// Ctrl-C, or whatever else `observer` raises, ends the run and comes out of it.
    fn run(&self, py: Python, request: &str, observer: Py<PyAny>) -> PyResult<Results> {
        let mut raised = None;
        let results = detached(py, || {
            self.0.run(request, &mut |progress, update| {
                let observe = |py: Python| {
                    py.check_signals().and_then(|()| observer.call1(py, (progress, update.map(Results))).map(drop))
                };
                raised = Python::attach(observe).err();
                raised.is_none()
            })
        });
        raised.map_or(results.map(Results), Err)
    }
}

#[pyclass(frozen, module = "fanlight._native")]
struct Results(fanlight_facade::Results);

/// A read-only array over the results' own memory.
#[allow(unsafe_code)]
fn lend<'py, T: Element>(
    owner: Bound<'py, Results>,
    pick: impl FnOnce(&fanlight_facade::Results) -> anyhow::Result<&[T]> + Send,
) -> PyResult<Bound<'py, PyArray1<T>>> {
    let results = &owner.get().0;
    let values = ArrayView1::from(detached(owner.py(), || pick(results))?);
    // SAFETY: the array keeps `owner` alive, and results never change or move what they have lent.
    let array = unsafe { PyArray1::borrow_from_array(&values, owner.clone().into_any()) };
    array.readwrite().make_nonwriteable();
    Ok(array)
}

#[pymethods]
impl Results {
    fn summary(&self, py: Python) -> PyResult<String> {
        detached(py, || Ok(self.0.summary()))
    }

    fn metric<'py>(this: Bound<'py, Self>, name: &str) -> PyResult<Bound<'py, PyArray1<f64>>> {
        lend(this, |results| results.metric(name))
    }

    fn positions_m(this: Bound<'_, Self>) -> PyResult<Bound<'_, PyArray1<f64>>> {
        lend(this, |results| Ok(results.positions_m()))
    }

    fn cells_m(this: Bound<'_, Self>) -> PyResult<Bound<'_, PyArray1<f64>>> {
        lend(this, |results| Ok(results.cells_m()))
    }

    fn sensor_rooms(this: Bound<'_, Self>) -> PyResult<Bound<'_, PyArray1<i32>>> {
        lend(this, |results| Ok(results.sensor_rooms()))
    }

    fn answered_by(&self) -> &[u8] {
        self.0.answered_by()
    }

    fn colours(&self, py: Python, metric: &str) -> PyResult<Vec<u8>> {
        detached(py, || self.0.colours(metric))
    }

    fn file(&self, py: Python, name: &str) -> PyResult<&[u8]> {
        detached(py, || self.0.file(name))
    }

    fn write(&self, py: Python, folder: PathBuf) -> PyResult<()> {
        detached(py, || self.0.write(&folder))
    }
}

#[pyfunction]
fn tool(py: Python, request: &str) -> PyResult<String> {
    detached(py, || fanlight_facade::tool(request))
}

#[pyfunction]
fn set_worker_folder(folder: PathBuf) {
    fanlight_facade::set_worker_folder(folder);
}

/// The whole `fanlight` command. Gives its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> PyResult<Option<u8>> {
    let status = detached(py, || Ok(fanlight::run(arguments)))?;
    Ok((0..=u8::MAX).find(|number| status == (*number).into()))
}

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use super::{Cancelled, Error, Results, Session, command, set_worker_folder, tool};
}
