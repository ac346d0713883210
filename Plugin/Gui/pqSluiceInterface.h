#pragma once

#include <pqDockWindowInterface.h>
#include <pqPropertyWidgetInterface.h>

#include <QObject>

/// Gives ParaView the dock panel, the widgets that our proxies name in `panel_widget`, and the
/// GUI's own defaults.
class pqSluiceInterface : public QObject,
                          public pqDockWindowInterface,
                          public pqPropertyWidgetInterface {
  Q_OBJECT
  Q_INTERFACES(pqDockWindowInterface pqPropertyWidgetInterface)

public:
  explicit pqSluiceInterface(QObject* parent);

  QString dockArea() const override { return "Right"; }
  QDockWidget* dockWindow(QWidget* parent) override;
  pqPropertyWidget* createWidgetForProperty(vtkSMProxy* proxy, vtkSMProperty* property,
                                            QWidget* parent) override;
  pqPropertyWidget* createWidgetForPropertyGroup(vtkSMProxy* proxy, vtkSMPropertyGroup* group,
                                                 QWidget* parent) override;
};
