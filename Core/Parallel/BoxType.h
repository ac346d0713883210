#pragma once

#include "Core/Base/Box.h"

#include <mpi.h>

#include <climits>

namespace sluice {

/// An MPI type for a box of values in memory, so that nothing is packed to be sent. It may go
/// while a message that uses it is under way.
class BoxType {
public:
  /// `order` has the axes from the fastest. The message runs the way that memory does, so it
  /// starts at the box's lowest address.
  BoxType(const Box& box, const Index3& strides, const std::array<int, 3>& order,
          Index valueBytes) {
    Index run = valueBytes;
    auto axis = order.begin();
    for (; axis != order.end() && (box.Size(*axis) == 1 || std::abs(strides[*axis]) == run) &&
           run * box.Size(*axis) <= INT_MAX;
         ++axis)
      run *= box.Size(*axis);
    MPI_Type_contiguous(static_cast<int>(run), MPI_BYTE, &Type);
    for (; axis != order.end(); ++axis) {
      MPI_Datatype inner = Type;
      MPI_Type_create_hvector(static_cast<int>(box.Size(*axis)), 1, std::abs(strides[*axis]), inner,
                              &Type);
      MPI_Type_free(&inner);
    }
    MPI_Type_commit(&Type);
  }
  BoxType(const BoxType&) = delete;
  ~BoxType() { MPI_Type_free(&Type); }

  operator MPI_Datatype() const { return Type; }

private:
  MPI_Datatype Type = MPI_DATATYPE_NULL;
};

} // namespace sluice
