! Writes three records by PnetCDF, and the last also by HDF5. It knows nothing of Sluice.
! Usage: FortranWriter POINTS, which are along each axis of a rank's cube.
program writer
  use mpi
  use pnetcdf
  use hdf5
  implicit none
  real, allocatable :: ball(:, :, :)
  integer(MPI_OFFSET_KIND) :: n, start(4)
  integer(hid_t) :: access, file, whole, mine, set
  integer :: error, rank, ranks, id, axes(4), field, clock, step, i, j, k
  double precision :: time
  character(9) :: text

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call get_command_argument(1, text)
  read (text, *) n
  allocate (ball(n, n, n))

  call require(nf90mpi_create(MPI_COMM_WORLD, "out.nc", NF90_64BIT_OFFSET, MPI_INFO_NULL, id))
  call require(nf90mpi_def_dim(id, "x", n*ranks, axes(1)))
  call require(nf90mpi_def_dim(id, "y", n, axes(2)))
  call require(nf90mpi_def_dim(id, "z", n, axes(3)))
  call require(nf90mpi_def_dim(id, "time", NF90MPI_UNLIMITED, axes(4)))
  call require(nf90mpi_def_var(id, "ball", NF90_FLOAT, axes, field))
  call require(nf90mpi_def_var(id, "time", NF90_DOUBLE, axes(4:4), clock))
  call require(nf90mpi_enddef(id))
  do step = 1, 3
    do concurrent(i=1:int(n), j=1:int(n), k=1:int(n))
      ball(i, j, k) = norm2([real(i + n*rank)/ranks, real(j), real(k)]/n - 0.5)*step
    end do
    start = [n*rank + 1, 1_8, 1_8, int(step, 8)]
    call require(nf90mpi_put_var_all(id, field, ball, start, [n, n, n, 1_8]))
    time = step/4d0
    call require(nfmpi_put_var1_double_all(id, clock, start(4:4), time))
  end do
  call require(nf90mpi_close(id))

  call h5open_f(error)
  call h5pcreate_f(H5P_FILE_ACCESS_F, access, error)
  call h5pset_fapl_mpio_f(access, MPI_COMM_WORLD, MPI_INFO_NULL, error)
  call h5fcreate_f("out.h5", H5F_ACC_TRUNC_F, file, error, access_prp=access)
  call h5screate_simple_f(3, [n*ranks, n, n], whole, error)
  call h5screate_simple_f(3, [n, n, n], mine, error)
  call h5dcreate_f(file, "ball", H5T_NATIVE_REAL, whole, set, error)
  call h5sselect_hyperslab_f(whole, H5S_SELECT_SET_F, start(1:3) - 1, [n, n, n], error)
  call h5dwrite_f(set, H5T_NATIVE_REAL, ball, [n, n, n], error, mine, whole)
  call require(error)
  ! It is left to MPI_Finalize to close the file.
  call MPI_Finalize(error)

contains

  subroutine require(status)
    integer, intent(in) :: status
    if (status /= 0) error stop 3
  end subroutine

end program
