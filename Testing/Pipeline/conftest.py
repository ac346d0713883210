import gc
import os

import numpy as np
import pytest
from paraview import simple
from vtkmodules.vtkCommonCore import vtkLogger, vtkOutputWindow, vtkStringOutputWindow

import sluice
from Data import flows


def pytest_collection_finish():
    """Each run of a programmable source collects garbage, and would search all that is imported."""
    gc.freeze()


@pytest.fixture(autouse=True)
def messages():
    """Call it to take what VTK has said on rank 0. A message that no test takes is a failure."""

    def take():
        text = vtkOutputWindow.GetInstance().GetOutput()
        vtkOutputWindow.SetInstance(vtkStringOutputWindow())
        return text

    vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
    vtkOutputWindow.SetInstance(vtkStringOutputWindow())
    yield take
    left = take()
    for source in sorted(simple.GetSources().values(), key=lambda proxy: -proxy.GetGlobalID()):
        simple.Delete(source)
    # A proxy that is collected in the middle of a programmable source's run would hang the ranks.
    gc.collect()
    assert not left


@pytest.fixture(scope="session", autouse=True)
def expected_errors():
    """Tests check their errors as `messages`, and those must not fail the run as well."""
    yield
    sluice.take_errors()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Every rank needs the variable, so a source sets it there."""
    folder = str(tmp_path_factory.mktemp("cache"))
    script = f"import os; os.environ['SLUICE_CACHE_DIR'] = {folder!r}"
    simple.ProgrammableSource(ScriptRequestInformation=script).UpdatePipeline()
    assert os.environ["SLUICE_CACHE_DIR"] == folder


@pytest.fixture(scope="session")
def rotation(tmp_path_factory):
    """Linear, so interpolation is exact and all error is the integrator's."""
    axis = np.linspace(-2, 2, 17)
    return flows.write_flow(
        tmp_path_factory.mktemp("data") / "rotation.nc", flows.rotation, axis, axis, axis, "f8"
    )


@pytest.fixture(scope="session")
def abc(tmp_path_factory):
    """One period, with the repeated last layer."""
    axis = np.linspace(0, 2 * np.pi, 65)
    return flows.write_flow(tmp_path_factory.mktemp("data") / "abc.nc", flows.abc, axis, axis, axis)
