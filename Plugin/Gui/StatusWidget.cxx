#include "StatusWidget.h"

#include "Server.h"

#include <vtkSMPropertyHelper.h>
#include <vtkSMProxy.h>

#include <QLabel>
#include <QVBoxLayout>

namespace sluice {

StatusWidget::StatusWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent)
    : pqPropertyWidget(proxy, parent) {
  setShowLabel(false);
  auto* label = new QLabel(this);
  label->setObjectName("Text");
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  label->setStyleSheet("background: #d6e9f8; color: black; padding: 4px");
  label->hide();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addWidget(label);
  new IdleQueryTimer(this, [proxy, property, label] {
    proxy->UpdatePropertyInformation(property);
    label->setText(vtkSMPropertyHelper(property).GetAsString());
    label->setVisible(!label->text().isEmpty());
  });
}

} // namespace sluice
