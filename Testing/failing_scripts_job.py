"""A simulation with Catalyst scripts that fail on one rank while the others wait for it."""

import sys
from pathlib import Path

import numpy as np

from simulation import WORLD, simulate

START = """
from mpi4py import MPI
from paraview import catalyst, servermanager
from paraview.simple import *
options = catalyst.Options()
source = TrivialProducer(registrationName="input")
controller = servermanager.vtkProcessModule.GetProcessModule().GetGlobalController()
def fail_on(rank):
    if controller.GetLocalProcessId() == rank:
        raise ValueError(f"only on rank {rank}")
"""
EXTRACTOR = """
total = IntegrateVariables(Input=source)
CreateExtractor("CSV", total).Writer.FileName = "total{timestep}.csv"
"""


def at_each_step(*lines):
    return "def catalyst_execute(info):\n" + "".join(f"    {line}\n" for line in lines)


INTEGRATE = "IntegrateVariables(Input=source).UpdatePipeline(info.time)"
# From ParaView 6 on, to update a proxy is itself collective.
EXTRA = "source.UpdatePipeline() if paraview.__version__ < '6' else MPI.COMM_SELF.Barrier()"
SCRIPTS = {
    "filter": at_each_step(INTEGRATE, "fail_on(3 - info.timestep)", INTEGRATE),
    "fetch": at_each_step("fail_on(0)", "servermanager.Fetch(IntegrateVariables(Input=source))"),
    "extractor": EXTRACTOR + at_each_step("fail_on(1)"),
    "import": "fail_on(1)\nIntegrateVariables(Input=source).UpdatePipeline()",
    "barrier": at_each_step("fail_on(2)", "controller.Barrier()"),
    "mpi4py": at_each_step("fail_on(0)", "MPI.COMM_WORLD.allreduce(1)"),
    # This one is sound, though one rank makes a call more than the others.
    "uneven": at_each_step("import paraview", f"if MPI.COMM_WORLD.rank == 0: {EXTRA}", INTEGRATE),
}
STUCK = {"receive": at_each_step("fail_on(0)", "MPI.COMM_WORLD.recv(source=0)")}


def solver(simulation):
    for step in range(3):
        simulation.begin(step)
        part = simulation.block((0, 0, simulation.comm.rank), (2, 2, 2))
        simulation.field(part, "f", np.ones((2, 2, 2)))
        simulation.end()


if __name__ == "__main__":
    if WORLD.rank == 0:
        text = 'summary = "summary.json"\n'
        for name, script in (STUCK if "stuck" in sys.argv else SCRIPTS).items():
            Path(f"fails_{name}.py").write_text(START + script)
            text += f'[[analysis]]\ntype = "catalyst"\nscript = "fails_{name}.py"\n'
            text += "timeout = 1\n" if name in ("uneven", "receive") else ""
        Path("settings.toml").write_text(text)
    simulate("settings.toml", solver)
