#pragma once

#include <array>

namespace sluice {

struct XdmfCell {
  const char* Name;
  /// In a mixed topology.
  int Code;
  int VtkType;
  /// 0 if a count tells them.
  int Corners;
};

constexpr std::array<XdmfCell, 19> XdmfCells{{{"polyvertex", 1, 2, 0},
                                              {"polyline", 2, 4, 0},
                                              {"polygon", 3, 7, 0},
                                              {"triangle", 4, 5, 3},
                                              {"quadrilateral", 5, 9, 4},
                                              {"tetrahedron", 6, 10, 4},
                                              {"pyramid", 7, 14, 5},
                                              {"wedge", 8, 13, 6},
                                              {"hexahedron", 9, 12, 8},
                                              {"edge_3", 34, 21, 3},
                                              {"quadrilateral_9", 35, 28, 9},
                                              {"triangle_6", 36, 22, 6},
                                              {"quadrilateral_8", 37, 23, 8},
                                              {"tetrahedron_10", 38, 24, 10},
                                              {"pyramid_13", 39, 27, 13},
                                              {"wedge_15", 40, 26, 15},
                                              {"wedge_18", 41, 32, 18},
                                              {"hexahedron_20", 48, 25, 20},
                                              {"hexahedron_27", 50, 29, 27}}};

} // namespace sluice
