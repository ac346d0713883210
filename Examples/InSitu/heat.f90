! A hot spot that spreads in a square plate with cold edges. Each rank has a strip of rows.
! Usage: heat SETTINGS
program heat
  use mpi
  use sluice
  implicit none
  integer, parameter :: n = 65, steps = 200
  double precision, parameter :: h = 1d0/(n - 1), dt = 0.2d0*h*h
  character(4096) :: settings
  integer :: comm, rank, status, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call get_command_argument(1, settings)
  status = sluice_initialize(settings, MPI_COMM_WORLD, comm)
  if (status == SLUICE_OK) then
    ! A stager gets here only when the simulation is over.
    if (comm /= MPI_COMM_NULL) call simulate()
    status = sluice_finalize()
  end if
  call check(status)
  call MPI_Finalize(error)
  if (status /= SLUICE_OK) stop 1

contains

  subroutine check(result)
    integer, intent(in) :: result
    if (result /= SLUICE_OK .and. rank == 0) write (0, *) "heat: ", sluice_last_error()
  end subroutine

  subroutine simulate()
    double precision, allocatable, target :: t(:, :)
    integer :: ranks, first, rows, below, above, step, part, i, j

    call MPI_Comm_rank(comm, rank, error)
    call MPI_Comm_size(comm, ranks, error)
    first = n*rank/ranks
    rows = n*(rank + 1)/ranks - first
    below = merge(rank - 1, MPI_PROC_NULL, rank > 0)
    above = merge(rank + 1, MPI_PROC_NULL, rank + 1 < ranks)
    allocate (t(0:n + 1, 0:rows + 1), source=0d0)
    do concurrent(i=1:n, j=1:rows)
      t(i, j) = exp(-(((i - 1)*h - 0.5d0)**2 + ((first + j - 1)*h - 0.5d0)**2)/0.01d0)
    end do

    do step = 0, steps
      call check(sluice_begin_step(step, step*dt))
      status = sluice_add_block(part, points=[n, rows], first=[0, first], spacing=[h, h])
      status = sluice_add_field(part, "temperature", t, SLUICE_POINTS, ghosts=[1, 1], units="K")
      ! It also tells of any mistake in the two calls above.
      call check(sluice_end_step())

      call MPI_Sendrecv(t(:, 1), n + 2, MPI_DOUBLE_PRECISION, below, 0, t(:, rows + 1), n + 2, &
                        MPI_DOUBLE_PRECISION, above, 0, comm, MPI_STATUS_IGNORE, error)
      call MPI_Sendrecv(t(:, rows), n + 2, MPI_DOUBLE_PRECISION, above, 0, t(:, 0), n + 2, &
                        MPI_DOUBLE_PRECISION, below, 0, comm, MPI_STATUS_IGNORE, error)
      t(1:n, 1:rows) = t(1:n, 1:rows) + dt/(h*h)*(t(0:n - 1, 1:rows) + t(2:n + 1, 1:rows) + &
                                                  t(1:n, 0:rows - 1) + t(1:n, 2:rows + 1) - &
                                                  4*t(1:n, 1:rows))
    end do
  end subroutine

end program
