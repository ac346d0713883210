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
  /// Once it is made whole.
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

  QGridLayout* const Grid;
  QVariantList Values;
  Offer Offered;

private:
  void Refresh();

  bool Displaying = false;
};

/// Numbers that have a value for "automatic", with a box to tick for that. The hint `Automatic`
/// says what the data supplies in their place, as `from`, and gives the rows' `labels`.
ValuesWidget* NewAutomaticWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent);
/// One time value, or a range, to be picked among the steps or typed.
ValuesWidget* NewTimesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent);
/// A flag per axis.
ValuesWidget* NewAxesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent);
/// Any of the input's variables.
ValuesWidget* NewVariablesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent);
/// The two or three of a reader's variables that make a vector.
ValuesWidget* NewComponentsWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent);

} // namespace sluice
