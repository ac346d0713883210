#include "ValuesWidget.h"

#include "Server.h"

#include <pqPropertiesPanel.h>
#include <vtkSMVectorProperty.h>

#include <QScopedValueRollback>

namespace sluice {

ValuesWidget::ValuesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent)
    : pqPropertyWidget(proxy, parent), Grid(new QGridLayout(this)) {
  setProperty(property);
  setChangeAvailableAsChangeFinished(true);
  Grid->setContentsMargins(0, 0, 0, 0);
  Grid->setSpacing(pqPropertiesPanel::suggestedHorizontalSpacing() / 2);
}

void ValuesWidget::Link() {
  addPropertyLink(this, "values", SIGNAL(ValuesChanged()), property());
  Refresh();
  new IdleQueryTimer(this, [this] {
    // It would undo what is being typed.
    if (isAncestorOf(focusWidget()) && focusWidget()->hasFocus())
      return;
    Offered = Offer::For(proxy());
    Refresh();
  });
}

QVariant ValuesWidget::GetValues() const {
  // ParaView links a property of one element to a plain value.
  const bool single =
      Values.size() == 1 && !vtkSMVectorProperty::SafeDownCast(property())->GetRepeatCommand();
  return single ? Values[0] : QVariant(Values);
}

void ValuesWidget::SetValues(const QVariant& values) {
  const QVariantList list =
      values.userType() == QMetaType::QVariantList ? values.toList() : QVariantList{values};
  if (list != Values) {
    Values = list;
    Refresh();
  }
}

void ValuesWidget::Choose(const QVariantList& values) {
  if (Displaying || values == Values)
    return;
  Values = values;
  Q_EMIT ValuesChanged();
}

void ValuesWidget::Refresh() {
  const QScopedValueRollback guard(Displaying, true);
  Display();
}

} // namespace sluice
