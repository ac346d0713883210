#include "pqSluiceInterface.h"

#include "Panel.h"
#include "ValuesWidget.h"

#include <vtkSMProperty.h>

QDockWidget* pqSluiceInterface::dockWindow(QWidget* parent) {
  return new sluice::Panel(parent);
}

pqPropertyWidget* pqSluiceInterface::createWidgetForProperty(vtkSMProxy* proxy,
                                                             vtkSMProperty* property,
                                                             QWidget* parent) {
  sluice::ValuesWidget* widget = sluice::NewValuesWidget(proxy, property, parent);
  if (widget)
    widget->Link();
  return widget;
}
