#pragma once

#include <pqDockWindowInterface.h>
#include <pqPropertyWidgetInterface.h>

#include <QObject>

/// Gives ParaView the dock panel, and the widgets that our proxies name in `panel_widget`.
class pqSluiceInterface : public QObject,
                          public pqDockWindowInterface,
                          public pqPropertyWidgetInterface {
  Q_OBJECT
  Q_INTERFACES(pqDockWindowInterface pqPropertyWidgetInterface)

public:
  using QObject::QObject;

  QString dockArea() const override { return "Right"; }
  QDockWidget* dockWindow(QWidget* parent) override;
  pqPropertyWidget* createWidgetForProperty(vtkSMProxy* proxy, vtkSMProperty* property,
                                            QWidget* parent) override;
};
