! Hands over sections of a state array, and then cells. A trap on NaN is set, as many codes have it.
program sections
  use, intrinsic :: ieee_arithmetic
  use, intrinsic :: iso_fortran_env, only: int8
  use mpi_f08
  use sluice
  implicit none
  type(MPI_Comm) :: comm
  real, target :: state(4, -1:5, 0:4, 2), corners(3, 4)
  integer, target :: triangles(3, 2)
  integer(int8), target :: ghosts(2)
  double precision :: speed(1) = 1
  integer :: part, i

  call MPI_Init()
  state = reshape([(real(i), i=1, size(state))], shape(state))
  state(1, 1, 1, 1) = ieee_value(0.0, ieee_quiet_nan)
  call ieee_set_halting_mode(ieee_invalid, .true.)
  call require(sluice_initialize("settings.toml", MPI_COMM_WORLD%MPI_VAL, comm%MPI_VAL))

  call require(sluice_begin_step(0, 0d0))
  call require(sluice_add_block(part, [4, 4, 3], [0, 0, 0], spacing=[1d0, 1d0], z=[0d0, 1d0, 3d0]))
  call require(sluice_add_field(part, "f", state(1, 1:3, 1:3, :), SLUICE_CELLS))
  call require(sluice_add_field(part, "v", state(2:4, :, :, :), SLUICE_CELLS, interleaved=.true., &
                                ghosts=[2, 1]))
  call require(sluice_add_field(part, "w", state(4, 1:3, 1:3, :), SLUICE_CELLS, &
                                y=state(2, 1:3, 1:3, :)))
  call require(sluice_end_step())

  call require(sluice_begin_step(1, 1d0))
  call require(sluice_add_block(part, [4, 4, 3], [0, 0, 0], spacing=[1d0, 1d0, 1d0]))
  if (sluice_add_field(part, "f", state(1, :, :, :), SLUICE_CELLS) /= SLUICE_BAD_CALL) error stop
  if (sluice_end_step() /= SLUICE_BAD_CALL) error stop
  print '(a)', sluice_last_error()

  corners = reshape([0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0], [3, 4])
  triangles = reshape([1, 2, 3, 1, 3, 4], [3, 2])
  ghosts = [0_int8, 1_int8]
  call require(sluice_begin_step(2, 2d0))
  call require(sluice_add_cells(part, corners, triangles, SLUICE_TRIANGLE, ghost_cells=ghosts))
  call require(sluice_add_field(part, "f", state(2, 1:2, 1, 1), SLUICE_CELLS))
  call require(sluice_end_step())

  call require(sluice_begin_step(3, 3d0))
  call require(sluice_set_channel("plate"))
  call require(sluice_add_parameter("speed", speed))
  call require(sluice_add_curvilinear_block(part, [0, 0], state(2, 1:3, 1:3, 1), &
                                            state(3, 1:3, 1:3, 1)))
  call require(sluice_add_field(part, "f", state(4, 1:2, 1:2, 1), SLUICE_CELLS))
  call require(sluice_end_step())
  if (sluice_get_result("speed", speed) /= SLUICE_BAD_CALL) error stop

  ! It is left to MPI_Finalize to end Sluice.
  call MPI_Finalize()

contains

  subroutine require(status)
    integer, intent(in) :: status
    if (status /= SLUICE_OK) error stop sluice_last_error()
  end subroutine

end program
