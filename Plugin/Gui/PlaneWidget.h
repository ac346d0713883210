#pragma once

#include <pqImplicitPlanePropertyWidget.h>

namespace sluice {

/// ParaView's plane, but in the view only while it is in the panel. ParaView's own would be drawn
/// though a decorator hides it.
class PlaneWidget : public pqImplicitPlanePropertyWidget {
public:
  using pqImplicitPlanePropertyWidget::pqImplicitPlanePropertyWidget;

  void select() override {
    if (isVisible())
      pqImplicitPlanePropertyWidget::select();
  }

protected:
  void showEvent(QShowEvent* /*event*/) override { select(); }
  void hideEvent(QHideEvent* /*event*/) override { deselect(); }
};

} // namespace sluice
