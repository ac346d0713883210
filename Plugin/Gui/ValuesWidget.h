#pragma once

#include "Offer.h"

#include <pqPropertyWidget.h>

#include <QGridLayout>

namespace sluice {

/// A property's widget that takes its choices from the data.
///
/// The property keeps its default until the user chooses, so that a state file or a trace which
/// said "all" still means all on other files.
class ValuesWidget : public pqPropertyWidget {
  Q_OBJECT
  Q_PROPERTY(QVariant values READ GetValues WRITE SetValues NOTIFY ValuesChanged)

public:
  ValuesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent);
  /// Connects it to its property. Call this after the constructor.
  void Link();

  QVariant GetValues() const;
  void SetValues(const QVariant& values);

Q_SIGNALS:
  void ValuesChanged();

protected:
  /// Makes the child widgets show `Values` and `Offered`.
  virtual void Display() = 0;
  /// For the user's choice.
  void Choose(const QVariantList& values);
  bool IsDisplaying() const { return Displaying; }

  QGridLayout* const Grid;
  QVariantList Values;
  Offer Offered;

private:
  void Refresh();

  bool Displaying = false;
};

/// The widget that the property's `panel_widget` names; null if that is none of ours.
ValuesWidget* NewValuesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent);

} // namespace sluice
