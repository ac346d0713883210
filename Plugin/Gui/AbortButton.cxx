#include "AbortButton.h"

#include "Core/Base/Abort.h"

#include <pqActiveObjects.h>
#include <pqApplicationCore.h>
#include <pqCoreUtilities.h>
#include <pqProgressManager.h>
#include <pqServer.h>

#include <QAbstractButton>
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
  const auto pressing = std::make_shared<QMetaObject::Connection>();
  const auto onProgress = [=](const QString& text, int /*percent*/) {
    const pqServer* server = pqActiveObjects::instance().activeServer();
    if (!text.contains("Sluice") || !server || server->isRemote())
      return;
    if (!running->isValid()) {
      running->start();
      // The manager drops all clicks and keys but the button's. Those go through the window first.
      manager->addNonBlockableObject(pqCoreUtilities::mainWidget()->windowHandle());
      if (auto* button = pqCoreUtilities::mainWidget()->findChild<QAbstractButton*>("AbortButton"))
        *pressing = QObject::connect(button, &QAbstractButton::pressed, manager,
                                     [] { AbortRequested() = true; });
    }
    manager->setEnableAbort(true);
    // ParaView counts on the order of its timers, so short updates are left alone.
    if (running->elapsed() > 1000)
      QCoreApplication::processEvents();
  };
  QObject::connect(manager, &pqProgressManager::progress, owner, onProgress);
  QObject::connect(manager, &pqProgressManager::progressEndEvent, owner, [=] {
    if (running->isValid()) {
      QObject::disconnect(*pressing);
      manager->setEnableAbort(false);
      manager->removeNonBlockableObject(pqCoreUtilities::mainWidget()->windowHandle());
    }
    running->invalidate();
    AbortRequested() = false;
  });
}

} // namespace sluice
