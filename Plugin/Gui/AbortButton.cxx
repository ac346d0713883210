#include "AbortButton.h"

#include "Core/Base/Abort.h"

#include <pqActiveObjects.h>
#include <pqApplicationCore.h>
#include <pqCoreUtilities.h>
#include <pqProgressManager.h>
#include <pqServer.h>

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QWidget>
#include <QWindow>

#include <memory>

namespace sluice {

void EnableAbortButton(QObject* owner) {
  pqProgressManager* manager = pqApplicationCore::instance()->getProgressManager();
  // Valid while the button is on because of us.
  const auto running = std::make_shared<QElapsedTimer>();
  const auto onProgress = [manager, running](const QString& text, int /*percent*/) {
    const pqServer* server = pqActiveObjects::instance().activeServer();
    if (!text.contains("Sluice") || !server || server->isRemote())
      return;
    if (!running->isValid()) {
      running->start();
      // The manager drops all clicks and keys but the button's. Those go through the window first.
      manager->addNonBlockableObject(pqCoreUtilities::mainWidget()->windowHandle());
    }
    manager->setEnableAbort(true);
    // ParaView counts on the order of its timers, so short updates are left alone.
    if (running->elapsed() > 1000)
      QCoreApplication::processEvents();
  };
  QObject::connect(manager, &pqProgressManager::progress, owner, onProgress);
  QObject::connect(manager, &pqProgressManager::abort, owner,
                   [running] { AbortRequested() = running->isValid(); });
  QObject::connect(manager, &pqProgressManager::progressEndEvent, owner, [manager, running] {
    if (running->isValid()) {
      manager->setEnableAbort(false);
      manager->removeNonBlockableObject(pqCoreUtilities::mainWidget()->windowHandle());
    }
    running->invalidate();
    AbortRequested() = false;
  });
}

} // namespace sluice
