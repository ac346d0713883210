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
  using namespace sluice;
  static const QMap<QString, decltype(&NewTimesWidget)> makers{
      {"sluice_automatic", NewAutomaticWidget},
      {"sluice_axes", NewAxesWidget},
      {"sluice_components", NewComponentsWidget},
      {"sluice_times", NewTimesWidget},
      {"sluice_variables", NewVariablesWidget}};
  const auto make = makers.value(property->GetPanelWidget());
  ValuesWidget* widget = make ? make(proxy, property, parent) : nullptr;
  if (widget)
    widget->Link();
  return widget;
}
