#pragma once

// How the GUI asks the server, which may be remote and have many ranks.

#include <vtkSmartPointer.h>

#include <QTimer>

#include <functional>

class vtkSMProxy;
class vtkSMSessionProxyManager;

namespace sluice {

/// One of the group `sluice_internal`; null if the server lacks the plugin.
vtkSmartPointer<vtkSMProxy> NewHelper(vtkSMSessionProxyManager* manager, const char* name);

/// Once started, calls `ask` when the server has been at rest for a moment and `widget` is shown.
/// Updates of the data start it too.
///
/// ParaView handles events while it shows progress, and a question then would reach only the ranks
/// that are not busy.
class IdleQueryTimer : public QTimer {
public:
  IdleQueryTimer(QWidget* widget, std::function<void()> ask);

protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
};

} // namespace sluice
