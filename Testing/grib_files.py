"""GRIB files that ecCodes writes."""

import eccodes
import numpy as np

LON, LAT = np.meshgrid(np.arange(0, 360, 30.0), np.linspace(60, -60, 5))
GLOBE = {
    "Ni": 12,
    "Nj": 5,
    "latitudeOfFirstGridPointInDegrees": 60,
    "latitudeOfLastGridPointInDegrees": -60,
    "longitudeOfFirstGridPointInDegrees": 0,
    "longitudeOfLastGridPointInDegrees": 330,
    "iDirectionIncrementInDegrees": 30,
    "jDirectionIncrementInDegrees": 30,
}


def message(values, sample="regular_ll_pl_grib2", grid=GLOBE, **keys):
    """`values` may be a function of longitude and latitude. NaN is missing."""
    handle = eccodes.codes_grib_new_from_samples(sample)
    packing = keys.pop("packingType", None)
    for key, value in ({"dataDate": 20200101, "dataTime": 0, **grid} | keys).items():
        eccodes.codes_set(handle, key, value)
    if callable(values):
        count = grid["Ni"] * grid["Nj"] if grid else eccodes.codes_get_size(handle, "values")
        eccodes.codes_set_values(handle, np.zeros(count))
        values = values(*(eccodes.codes_get_array(handle, k) for k in ("longitudes", "latitudes")))
    eccodes.codes_set(handle, "bitsPerValue", keys.get("bitsPerValue", 16))
    if np.isnan(values).any():
        eccodes.codes_set(handle, "missingValue", 2.0**30)
        eccodes.codes_set(handle, "bitmapPresent", 1)
    eccodes.codes_set_values(handle, np.nan_to_num(values, nan=2.0**30).ravel())
    if packing:
        eccodes.codes_set(handle, "packingType", packing)
        eccodes.codes_set_values(handle, np.nan_to_num(values, nan=2.0**30).ravel())
    content = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return content


def sections(content):
    found, at = {}, 16
    while at < len(content) - 4:
        size = int.from_bytes(content[at : at + 4], "big")
        found[content[at + 4]], at = content[at : at + size], at + size
    return found


def joined(first, second):
    """One message with both fields, of which the second uses the first's bitmap."""
    own = sections(second)
    body = first[16:-4] + own[4] + own[5] + b"\0\0\0\6\6\xfe" + own[7] + b"7777"
    return first[:8] + (16 + len(body)).to_bytes(8, "big") + body
