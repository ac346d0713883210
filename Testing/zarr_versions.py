import zarr

# What has the system's library write version 2 of the format.
ZARR_2 = {} if zarr.__version__.startswith("2.") else {"zarr_format": 2}
