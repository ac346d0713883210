"""Series whose files differ in units, bathymetry, mask or levels."""

import json
import re

import netCDF4
import numpy as np
import pytest

import files

LEVELS = np.array([-0.75, -0.5, -0.25])


def day(folder, number, value=280.0, units="K", epoch=1):
    """On day `number` of January, counted from day `epoch`."""
    folder.mkdir(exist_ok=True)
    path = files.series(
        folder / f"{number:02}.nc", [value], [number - epoch], epoch=f"2000-01-{epoch:02}"
    )
    with netCDF4.Dataset(path, "a") as data:
        data["T"].delncattr("units")
        data["T"].setncatts({"units": units} if units else {})
    return path


def basin(folder, number, depth=100.0, land=0, levels=LEVELS):
    """Terrain-following levels, with `land` rows of land."""
    folder.mkdir(exist_ok=True)
    wet = (np.arange(5)[:, None] >= land) * np.ones((5, 6))
    terms = {"standard_name": "ocean_s_coordinate_g1", "positive": "up"}
    terms["formula_terms"] = "s: s C: Cs eta: zeta depth: h depth_c: hc"
    variables = {
        "time": ("time", [float(number)], {"units": "days since 2000-01-01"}),
        "s": ("s", LEVELS, terms),
        "lat": ("lat", np.arange(5.0), files.LATITUDE),
        "lon": ("lon", np.arange(6.0), files.LONGITUDE),
        "Cs": ("s", levels),
        "hc": ("", 0.0),
        "h": ("lat lon", np.full((5, 6), depth), {"units": "m"}),
        "mask": ("lat lon", wet, {"standard_name": "sea_binary_mask"}),
        "zeta": ("time lat lon", np.zeros((1, 5, 6)), {"units": "m"}),
        "T": ("time s lat lon", np.ones((1, 3, 5, 6)), {"standard_name": "sea_water_temperature"}),
    }
    return files.write(folder / f"{number}.nc", variables)


def listed(path):
    return [float(time) for time in re.findall(r'timestep="([^"]*)"', path.read_text())]


def test_the_first_file_that_has_units_sets_them(run, tmp_path):
    for number, (value, units) in enumerate([(280.0, ""), (281.0, "K"), (9.0, "degC")], 1):
        day(tmp_path / "in", number, value, units)
    said = run("sluice", "copy", tmp_path / "in", "-qo", tmp_path / "a.nc").stderr
    assert '01.nc: T has no units, and "K" in' in said
    np.testing.assert_allclose(files.stored(tmp_path / "a.nc", "T")[:, 0, 0], [280, 281, 282.15])


@pytest.mark.parametrize("name", ["a.pvd", "a.nc"])
def test_a_resume_with_earlier_files_has_one_unit_of_time_and_of_values(
    run, copied, tmp_path, name
):
    command = "sluice", "copy", tmp_path / "in", "-qo", tmp_path / name, "--resume"
    for number in (11, 12):
        day(tmp_path / "in", number, 7.0, "degC", epoch=11)
    run(*command)
    for number in (1, 3):
        day(tmp_path / "in", number)
    run(*command)
    np.testing.assert_allclose(
        copied(tmp_path / name)["T"].squeeze()[:, 0, 0], [280, 280, 280.15, 280.15]
    )
    assert name == "a.nc" or listed(tmp_path / name) == [0, 2, 10, 11]


def test_steps_whose_files_are_gone_keep_their_dates_and_never_mix_units(run, tmp_path):
    output = tmp_path / "a.pvd"
    command = "sluice", "copy", tmp_path / "in", "-qo", output, "--resume"
    for number in (1, 5):
        path = day(tmp_path / "in", number, epoch=number)
        run(*command)
        path.unlink()
    assert listed(output) == [-4, 0]
    day(tmp_path / "in", 9, 7.0, "degC", epoch=9)
    assert "2 finished steps" in run(*command, status=2).stderr


@pytest.mark.parametrize("ranks", [1, 3])
def test_each_step_has_the_mask_and_the_depths_of_its_own_file(run, copied, tmp_path, ranks):
    for number, (depth, land) in enumerate([(100.0, 0), (200.0, 2), (100.0, 0)]):
        basin(tmp_path / "in", number, depth, land)
    found = copied(tmp_path / "in", ranks=ranks, options=("--variables", "zeta", "h"))
    assert found["h"][:, 4, 0].values.tolist() == [100, 200, 100]
    launcher = "mpirun", "-n", ranks
    command = *launcher, "sluice", "stats", tmp_path / "in", "--variables", "T", "-q"
    run(*command, "--axes", 1, 1, 1, "-o", tmp_path / "a.csv")
    volumes = np.array([float(row["T_integral"]) for row in files.table(tmp_path / "a.csv")])
    np.testing.assert_allclose(volumes / volumes[0], [1, 2 * 3 / 5, 1], rtol=1e-3)
    said = run(*command, "-o", tmp_path / "mean.nc", status=2).stderr
    assert "1.nc: h, a term of the levels' heights, has other values" in said


def test_files_with_another_stretching_of_the_levels_are_refused(run, copied, refused, tmp_path):
    basin(tmp_path / "in", 0)
    basin(tmp_path / "in", 1, levels=LEVELS + 1e-7)
    assert len(copied(tmp_path / "in", "--variables", "T")["time"]) == 2
    basin(tmp_path / "in", 2, levels=-(LEVELS**2))
    assert "2.nc: Cs, a term of the levels' heights" in refused(tmp_path / "in", "--variables", "T")
    assert "2.nc: Cs, a term" in run("sluice", "info", tmp_path / "in").stdout


def test_seeds_from_before_the_first_whole_vector_are_left_out(run, tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(3):
        variables = {"time": ("time", [float(number)], {"units": "days since 2000-01-01"})}
        variables |= {axis: (axis, np.arange(4.0), {"units": "m"}) for axis in "xy"}
        variables |= {name: ("time y x", np.zeros((1, 4, 4)), files.SPEED) for name in "uv"}
        variables.pop("u" if number == 0 else None, None)
        files.write(tmp_path / f"in/{number}.nc", variables)
    (tmp_path / "seeds.csv").write_text("x,y,date\n1,1,2000-01-01\n2,2,2000-01-02\n")
    command = "sluice", "trace", tmp_path / "in", "--seeds", tmp_path / "seeds.csv"
    run(*command, "-qo", tmp_path / "a.nc")
    assert np.nanmin(files.stored(tmp_path / "a.nc", "x")) == 2


def test_info_names_the_variable_that_alone_has_a_gap(run, tmp_path):
    for number in range(1, 8):
        with netCDF4.Dataset(day(tmp_path / "in", number), "a") as data:
            if number not in (4, 5):
                data.createVariable("S", "f4", data["T"].dimensions)[:] = data["T"][:]
    [gap] = json.loads(run("sluice", "info", tmp_path / "in", "--json").stdout)["problems"]
    assert "06.nc: a gap" in gap and gap.endswith("This concerns only S.")


def test_the_parts_of_a_step_go_when_it_is_replaced(run, tmp_path):
    folder = files.wave_files(tmp_path / "in", 1, shape=(60, 100, 100))
    command = "sluice", "copy", folder, "-qo", tmp_path / "a.pvd"
    run(*command, "--memory-budget", 1)
    assert len(list(tmp_path.glob("a_steps/0*"))) > 2
    run(*command)
    assert len(list(tmp_path.glob("a_steps/0*"))) == 1
