#include "pqSluiceInterface.h"

#include "AbortButton.h"
#include "Defaults.h"
#include "Panel.h"
#include "PlaneWidget.h"
#include "StatusWidget.h"
#include "ValuesWidget.h"

#include <pqApplicationCore.h>
#include <pqObjectBuilder.h>
#include <vtkSMProperty.h>
#include <vtkSMPropertyGroup.h>

pqSluiceInterface::pqSluiceInterface(QObject* parent) : QObject(parent) {
  connect(pqApplicationCore::instance()->getObjectBuilder(),
          qOverload<pqProxy*>(&pqObjectBuilder::proxyCreated), this, &sluice::SetGuiDefaults);
  sluice::EnableAbortButton(this);
}

QDockWidget* pqSluiceInterface::dockWindow(QWidget* parent) {
  return new sluice::Panel(parent);
}

pqPropertyWidget* pqSluiceInterface::createWidgetForProperty(vtkSMProxy* proxy,
                                                             vtkSMProperty* property,
                                                             QWidget* parent) {
  if (QString(property->GetPanelWidget()) == "sluice_status")
    return new sluice::StatusWidget(proxy, property, parent);
  sluice::ValuesWidget* widget = sluice::NewValuesWidget(proxy, property, parent);
  if (widget)
    widget->Link();
  return widget;
}

pqPropertyWidget* pqSluiceInterface::createWidgetForPropertyGroup(vtkSMProxy* proxy,
                                                                  vtkSMPropertyGroup* group,
                                                                  QWidget* parent) {
  return QString(group->GetPanelWidget()) == "sluice_plane"
             ? new sluice::PlaneWidget(proxy, group, parent)
             : nullptr;
}
