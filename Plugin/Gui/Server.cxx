#include "Server.h"

#include <pqApplicationCore.h>
#include <pqPipelineSource.h>
#include <pqServer.h>
#include <pqServerManagerModel.h>
#include <vtkSMProxy.h>
#include <vtkSMSessionProxyManager.h>

#include <QEvent>
#include <QWidget>

namespace sluice {

vtkSmartPointer<vtkSMProxy> NewHelper(vtkSMSessionProxyManager* manager, const char* name) {
  constexpr const char* group = "sluice_internal";
  if (!manager || !manager->HasDefinition(group, name))
    return nullptr;
  auto helper = vtk::TakeSmartPointer(manager->NewProxy(group, name));
  // Or each question would be a step for Undo, and would empty Redo.
  helper->PrototypeOn();
  return helper;
}

IdleQueryTimer::IdleQueryTimer(QWidget* widget, std::function<void()> ask) : QTimer(widget) {
  // An animation keeps restarting it, and so is not slowed.
  setInterval(200);
  setSingleShot(true);
  pqServerManagerModel* model = pqApplicationCore::instance()->getServerManagerModel();
  connect(model, &pqServerManagerModel::dataUpdated, this, [this] { start(); });
  connect(this, &QTimer::timeout, this, [this, widget, model, ask = std::move(ask)] {
    const QList<pqServer*> servers = model->findItems<pqServer*>();
    if (std::any_of(servers.begin(), servers.end(), std::mem_fn(&pqServer::isProgressPending)))
      start();
    else if (widget->isVisible())
      ask();
  });
  widget->installEventFilter(this);
}

bool IdleQueryTimer::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Show)
    start();
  return false;
}

} // namespace sluice
