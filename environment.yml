# All that the command, the libraries and their tests need, for a user who is not root. It has no
# ParaView, so the plugin is left out. See docs/install.md.
name: sluice
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - fortran-compiler
  - cmake
  - ninja
  - pkg-config
  - mpich
  - hdf5=*=mpi_mpich*
  - libpnetcdf=*=mpi_mpich*
  - libnetcdf
  - blosc
  - bzip2
  - cereal
  - cli11
  - eccodes
  - libboost-headers
  - libcurl
  - libdeflate
  - libhwy
  - liblzf
  - liblzma-devel
  - libxml2-devel
  - libzip
  - lz4-c
  - metis
  - muparser
  - nlohmann_json
  - proj>=8
  - tomlplusplus
  - udunits2
  - xxhash
  - zlib
  - zstd
  # For the tests.
  - cftime
  - gmock
  - gtest
  - h5py
  - matplotlib-base
  - mpi4py
  - netcdf4
  - pytest
  - python-eccodes
  - rapidcheck
  - scipy
  - strace
  - xarray
  - zarr
