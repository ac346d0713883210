! In situ analysis and asynchronous output for MPI simulations. See docs/insitu.md and sluice.h.
!
! Each function gives a status. Arrays are not copied, so they must be whole arrays or sections
! that stay as they are until sluice_end_step, and not expressions.
module sluice
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: sluice_initialize, sluice_begin_step, sluice_add_block, sluice_add_cells, &
            sluice_add_field, sluice_end_step, sluice_finalize, sluice_last_error, &
            sluice_add_curvilinear_block, sluice_set_channel, sluice_add_parameter, &
            sluice_get_result

  integer, parameter, public :: SLUICE_OK = 0, SLUICE_BAD_CALL = 1, SLUICE_BAD_SETTINGS = 2, &
                                SLUICE_WRITE_FAILED = 3, SLUICE_FAILED = 4
  integer, parameter, public :: SLUICE_POINTS = 1, SLUICE_CELLS = 2
  integer, parameter, public :: SLUICE_VERTEX = 1, SLUICE_LINE = 3, SLUICE_TRIANGLE = 5, &
                                SLUICE_POLYGON = 7, SLUICE_QUAD = 9, SLUICE_TETRA = 10, &
                                SLUICE_HEXAHEDRON = 12, SLUICE_WEDGE = 13, SLUICE_PYRAMID = 14

  type, bind(c) :: block_t
    integer(c_int) :: dimensions = 0
    integer(c_int64_t) :: first(3) = 0, points(3) = 0
    real(c_double) :: origin(3) = 0, spacing(3) = 0
    type(c_ptr) :: coordinates(3) = c_null_ptr
    integer(c_int) :: level = 0, refinement = 0
  end type

  interface sluice_begin_step
    module procedure begin_step_32
    integer(c_int) function begin_step_64(step, time) bind(c, name="sluice_begin_step")
      import
      integer(c_int64_t), value :: step
      real(c_double), value :: time
    end function
  end interface

  interface
    integer(c_int) function sluice_end_step() bind(c)
      import
    end function

    integer(c_int) function sluice_finalize() bind(c)
      import
    end function

    integer(c_int) function c_initialize(settings, job, simulation) &
      bind(c, name="sluice_fortran_initialize")
      import
      character(kind=c_char), intent(in) :: settings(*)
      integer(c_int), value :: job
      integer(c_int), intent(out) :: simulation
    end function

    integer(c_int) function c_add_block(block, part) bind(c, name="sluice_add_block")
      import
      type(block_t), intent(in) :: block
      integer(c_int), intent(out) :: part
    end function

    integer(c_int) function c_add_curvilinear_block(part, first, ghosts, x, y, z) &
      bind(c, name="sluice_fortran_add_curvilinear_block")
      import
      integer(c_int), intent(out) :: part
      integer(c_int), intent(in) :: first(3), ghosts(3)
      type(*), intent(in) :: x(..), y(..)
      type(*), intent(in), optional :: z(..)
    end function

    integer(c_int) function c_set_channel(name) bind(c, name="sluice_set_channel")
      import
      character(kind=c_char), intent(in) :: name(*)
    end function

    integer(c_int) function c_add_parameter(name, values, count) &
      bind(c, name="sluice_add_parameter")
      import
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(in) :: values(*)
      integer(c_int), value :: count
    end function

    integer(c_int) function c_get_result(name, values, count) bind(c, name="sluice_get_result")
      import
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: values(*)
      integer(c_int), value :: count
    end function

    integer(c_int) function c_add_cells(part, points, connectivity, shape, shapes, offsets, &
                                        ghost_points, ghost_cells) &
      bind(c, name="sluice_fortran_add_cells")
      import
      integer(c_int), intent(out) :: part
      type(*), intent(in) :: points(..), connectivity(..)
      integer(c_int), intent(in), optional :: shape
      type(*), intent(in), optional :: shapes(..), offsets(..), ghost_points(..), ghost_cells(..)
    end function

    integer(c_int) function c_add_field(part, name, place, ghosts, units, vector, values, y, z) &
      bind(c, name="sluice_fortran_add_field")
      import
      integer(c_int), value :: part, place
      character(kind=c_char), intent(in) :: name(*), units(*)
      integer(c_int), intent(in) :: ghosts(3)
      logical(c_bool), value :: vector
      type(*), intent(in) :: values(..)
      type(*), intent(in), optional :: y(..), z(..)
    end function

    integer(c_int) function c_refuse(message) bind(c, name="sluice_fortran_refuse")
      import
      character(kind=c_char), intent(in) :: message(*)
    end function

    type(c_ptr) function c_last_error() bind(c, name="sluice_last_error")
      import
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! With mpi_f08, pass the communicators' MPI_VAL.
  integer function sluice_initialize(settings, job, simulation) result(status)
    character(*), intent(in) :: settings
    integer, intent(in) :: job
    integer, intent(out) :: simulation
    status = c_initialize(trim(settings)//c_null_char, job, simulation)
  end function

  integer function begin_step_32(step, time) result(status)
    integer(c_int32_t), intent(in) :: step
    real(c_double), intent(in) :: time
    status = begin_step_64(int(step, c_int64_t), time)
  end function

  ! The block has as many dimensions as `points` has numbers. `first` counts from 0, as in C.
  integer function sluice_add_block(part, points, first, origin, spacing, x, y, z, level, &
                                    refinement) result(status)
    integer, intent(out) :: part
    integer, intent(in) :: points(:), first(:)
    real(c_double), intent(in), optional :: origin(:), spacing(:)
    real(c_double), intent(in), optional, target, contiguous :: x(:), y(:), z(:)
    integer, intent(in), optional :: level, refinement
    type(block_t) :: block
    logical :: fits

    part = -1
    fits = size(points) >= 1 .and. size(points) <= 3 .and. size(first) == size(points)
    if (present(origin)) fits = fits .and. size(origin) <= 3
    if (present(spacing)) fits = fits .and. size(spacing) <= 3
    if (fits) then
      block%dimensions = size(points)
      block%points(:size(points)) = points
      block%first(:size(first)) = first
      if (present(origin)) block%origin(:size(origin)) = origin
      if (present(spacing)) block%spacing(:size(spacing)) = spacing
      if (present(level)) block%level = level
      if (present(refinement)) block%refinement = refinement
      if (present(x)) call stretch(1, x)
      if (present(y)) call stretch(2, y)
      if (present(z)) call stretch(3, z)
    end if
    if (fits) then
      status = c_add_block(block, part)
    else
      status = c_refuse("A block needs one number per axis in `points` and `first`, and one per "// &
                        "point in `x`, `y` and `z`."//c_null_char)
    end if
  contains
    subroutine stretch(axis, coordinates)
      integer, intent(in) :: axis
      real(c_double), intent(in), target, contiguous :: coordinates(:)
      fits = fits .and. size(coordinates) == block%points(axis)
      block%coordinates(axis) = c_loc(coordinates)
    end subroutine
  end function

  ! `x`, `y` and `z` have the places of its points, with a dimension for each of the block's.
  integer function sluice_add_curvilinear_block(part, first, x, y, z, ghosts) result(status)
    integer, intent(out) :: part
    integer, intent(in) :: first(:)
    type(*), intent(in), target :: x(..), y(..)
    type(*), intent(in), optional, target :: z(..)
    integer, intent(in), optional :: ghosts(:)
    status = c_add_curvilinear_block(part, three(first), three(ghosts), x, y, z)
  end function

  ! Those that are not given are 0.
  function three(numbers)
    integer, intent(in), optional :: numbers(:)
    integer(c_int) :: three(3)
    three = 0
    if (present(numbers)) three(:min(3, size(numbers))) = numbers(:min(3, size(numbers)))
  end function

  integer function sluice_set_channel(name) result(status)
    character(*), intent(in) :: name
    status = c_set_channel(trim(name)//c_null_char)
  end function

  integer function sluice_add_parameter(name, values) result(status)
    character(*), intent(in) :: name
    real(c_double), intent(in) :: values(:)
    status = c_add_parameter(trim(name)//c_null_char, values, size(values))
  end function

  integer function sluice_get_result(name, values) result(status)
    character(*), intent(in) :: name
    real(c_double), intent(inout) :: values(:)
    status = c_get_result(trim(name)//c_null_char, values, size(values))
  end function

  ! `points` is (3, n). Points and offsets count from 1. Give one `shape`, or `shapes`, which like
  ! the ghost flags has a byte for each.
  integer function sluice_add_cells(part, points, connectivity, shape, shapes, offsets, &
                                    ghost_points, ghost_cells) result(status)
    integer, intent(out) :: part
    type(*), intent(in), target :: points(..), connectivity(..)
    integer, intent(in), optional :: shape
    type(*), intent(in), optional, target :: shapes(..), offsets(..)
    type(*), intent(in), optional, target :: ghost_points(..), ghost_cells(..)
    status = c_add_cells(part, points, connectivity, shape, shapes, offsets, ghost_points, &
                         ghost_cells)
  end function

  ! A vector is `values`, `y` and `z`; or with `interleaved`, the first dimension of `values`.
  integer function sluice_add_field(part, name, values, place, y, z, interleaved, ghosts, units) &
    result(status)
    integer, intent(in) :: part, place
    character(*), intent(in) :: name
    type(*), intent(in), target :: values(..)
    type(*), intent(in), optional, target :: y(..), z(..)
    logical, intent(in), optional :: interleaved
    integer, intent(in), optional :: ghosts(:)
    character(*), intent(in), optional :: units
    logical(c_bool) :: vector
    character(:), allocatable :: unit

    vector = .false.
    if (present(interleaved)) vector = interleaved
    unit = ""
    if (present(units)) unit = trim(units)
    status = c_add_field(part, trim(name)//c_null_char, place, three(ghosts), unit//c_null_char, &
                         vector, values, y, z)
  end function

  function sluice_last_error() result(message)
    character(:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_last_error(), letters, [strlen(c_last_error())])
    allocate (character(size(letters)) :: message)
    message = transfer(letters, message)
  end function

end module
