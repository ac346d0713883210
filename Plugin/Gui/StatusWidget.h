#pragma once

#include <pqPropertyWidget.h>

namespace sluice {

/// Shows an information property's text, and takes no room while that is empty.
class StatusWidget : public pqPropertyWidget {
public:
  StatusWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent);
};

} // namespace sluice
