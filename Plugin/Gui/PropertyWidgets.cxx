#include "ValuesWidget.h"

#include <pqLineEdit.h>
#include <vtkPVXMLElement.h>
#include <vtkSMIntVectorProperty.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMProxy.h>

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleValidator>
#include <QListWidget>
#include <QMap>

#include <cmath>

namespace sluice {
namespace {

/// With no digit lost, or a box would miss the points on its faces.
QString Exactly(double number) {
  const double size = std::abs(number);
  return QString::number(number, size >= 1e-3 && size < 1e15 ? 'f' : 'g',
                         QLocale::FloatingPointShortest);
}

/// Numbers that have a value for "automatic", with a box to tick for that. The hint `Automatic`
/// says what the data supplies in their place, as `from`, and gives the rows' `labels`.
class AutomaticWidget : public ValuesWidget {
public:
  AutomaticWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent)
      : ValuesWidget(proxy, property, parent) {
    vtkPVXMLElement* hint = property->GetHints()->FindNestedElementByName("Automatic");
    From = QMap<QString, std::vector<double> Offer::*>{{"Bounds", &Offer::Bounds},
                                                       {"Dimensions", &Offer::Dimensions},
                                                       {"LongestSide", &Offer::LongestSide},
                                                       {"MemoryBudget", &Offer::MemoryBudget}}
               .value(hint->GetAttribute("from"));
    const bool whole = vtkSMIntVectorProperty::SafeDownCast(property) != nullptr;
    const auto count =
        static_cast<int>(vtkSMVectorProperty::SafeDownCast(property)->GetNumberOfElements());
    const QStringList labels = QString(hint->GetAttribute("labels")).split(';');
    PerRow = count / static_cast<int>(labels.size());
    for (int i = 0; i < count; ++i) {
      // Automatic is 0, or for a range 0, -1.
      Defaults << (i % PerRow == 0 ? 0.0 : -1.0);
      if (i % PerRow == 0)
        AddBox(i / PerRow, labels[i / PerRow]);
      AddField(i, whole ? new QIntValidator(0, INT_MAX, this)
                        : static_cast<QValidator*>(new QDoubleValidator(this)));
    }
  }

private:
  void AddBox(int row, const QString& label) {
    auto* box = Boxes.emplace_back(new QCheckBox(label, this));
    box->setObjectName(QString("Automatic%1").arg(row));
    Grid->addWidget(box, row, 0);
    connect(box, &QCheckBox::toggled, this, [this, row](bool automatic) {
      for (int i = row * PerRow; i < (row + 1) * PerRow; ++i) {
        Fields[i]->setEnabled(!automatic);
        if (automatic)
          Fields[i]->setText(Supplied(i));
      }
      Read();
    });
  }

  void AddField(int i, QValidator* validator) {
    auto* field = Fields.emplace_back(new pqLineEdit(this));
    field->setObjectName(QString("Value%1").arg(i));
    validator->setLocale(QLocale::c());
    field->setValidator(validator);
    Grid->addWidget(field, i / PerRow, 1 + i % PerRow);
    connect(field, &QLineEdit::textChanged, this, [this] { Read(); });
  }

  QString Supplied(std::size_t i) const {
    const std::vector<double>& numbers = Offered.*From;
    return i < numbers.size() ? Exactly(numbers[i]) : "";
  }

  void Read() {
    QVariantList values = Defaults;
    for (int i = 0; i < values.size(); ++i)
      if (!Boxes[i / PerRow]->isChecked() && !Fields[i]->text().isEmpty())
        values[i] = Fields[i]->text().toDouble();
    Choose(values);
  }

  void Display() override {
    for (int i = 0; i < Values.size(); ++i) {
      const int first = i / PerRow * PerRow;
      const bool automatic = Values.mid(first, PerRow) == Defaults.mid(first, PerRow);
      Boxes[i / PerRow]->setChecked(automatic);
      Fields[i]->setTextAndResetCursor(automatic ? Supplied(i) : Exactly(Values[i].toDouble()));
    }
  }

  std::vector<double> Offer::*From;
  int PerRow;
  QVariantList Defaults;
  std::vector<QCheckBox*> Boxes;
  std::vector<pqLineEdit*> Fields;
};

/// One time, or a range, to be picked among the steps, or typed as a date or a time value.
class TimesWidget : public ValuesWidget {
public:
  TimesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent)
      : ValuesWidget(proxy, property, parent) {
    const unsigned count = vtkSMVectorProperty::SafeDownCast(property)->GetNumberOfElements();
    for (int i = 0; i < static_cast<int>(count); ++i) {
      auto* list = Lists.emplace_back(new QComboBox(this));
      list->setObjectName(QString("Time%1").arg(i));
      list->setEditable(true);
      list->setInsertPolicy(QComboBox::NoInsert);
      // It would turn a typed 1 into the first step that starts with 1.
      list->setCompleter(nullptr);
      list->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
      Grid->addWidget(list, i, 0);
      connect(list, &QComboBox::currentTextChanged, this, [this] {
        if (!IsDisplaying())
          Read();
      });
    }
  }

private:
  static QString Shortened(QString date) { return date.remove("T00:00:00").replace('T', ' '); }

  /// What StartTime and EndTime take for the ends of the data; a TimeRange has 0, -1 for both.
  static constexpr double End = 1e30;
  static inline const QVariantList Ends{-End, End};
  static inline const QVariantList All{0.0, -1.0};

  void Read() {
    QVariantList values;
    for (QComboBox* list : Lists) {
      const QString text = list->currentText().trimmed();
      const int item = list->findText(text);
      bool isNumber = false;
      const double number = text.toDouble(&isNumber);
      // Text that is no time is NaN, and so does not pass for the last one that was.
      const double time = item >= 0  ? list->itemData(item).toDouble()
                          : isNumber ? number
                                     : Offer::TimeOf(proxy(), text);
      list->lineEdit()->setStyleSheet(std::isnan(time) ? "color: red" : "");
      values << time;
    }
    Choose(values == Ends ? All : values);
  }

  void Display() override {
    const QVariantList values = Values == All ? Ends : Values;
    for (int i = 0; i < values.size(); ++i) {
      QComboBox* list = Lists[i];
      if (list->count() == 0 || Listed != Offered.Times)
        Fill(list);
      const int item = list->findData(values[i]);
      list->setCurrentIndex(item);
      list->lineEdit()->setStyleSheet("");
      if (const double time = values[i].toDouble(); item < 0)
        list->setEditText(Offered.Dates.isEmpty() || !(std::abs(time) < End)
                              ? Exactly(time)
                              : Shortened(Offer::DateOf(proxy(), time)));
    }
    Listed = Offered.Times;
  }

  void Fill(QComboBox* list) const {
    list->clear();
    list->addItem("First step", -End);
    for (int step = 0; step < static_cast<int>(Offered.Times.size()); ++step) {
      const QString date = Shortened(Offered.Dates.value(step));
      const QString number = Exactly(Offered.Times[step]);
      // Steps that are less than a second apart have one date.
      const bool repeated = step > 0 && Offered.Dates.value(step - 1) == Offered.Dates.value(step);
      list->addItem(date.isEmpty() || repeated ? number : date, Offered.Times[step]);
    }
    list->addItem("Last step", End);
  }

  std::vector<QComboBox*> Lists;
  std::vector<double> Listed;
};

/// A flag per axis.
class AxesWidget : public ValuesWidget {
public:
  AxesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent)
      : ValuesWidget(proxy, property, parent) {
    for (const char* axis : {"X", "Y", "Z"}) {
      const auto index = static_cast<int>(Boxes.size());
      auto* box = Boxes.emplace_back(new QCheckBox(axis, this));
      box->setObjectName(axis);
      Grid->addWidget(box, 0, index);
      connect(box, &QCheckBox::toggled, this, [this, index](bool on) {
        QVariantList values = Values;
        values[index] = on ? 1 : 0;
        Choose(values);
      });
    }
  }

private:
  void Display() override {
    for (int i = 0; i < Values.size(); ++i)
      Boxes[i]->setChecked(Values[i].toInt() != 0);
  }

  std::vector<QCheckBox*> Boxes;
};

/// Any of the months, which count from 1.
class MonthsWidget : public ValuesWidget {
public:
  MonthsWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent)
      : ValuesWidget(proxy, property, parent) {
    for (int month = 1; month <= 12; ++month) {
      const QString name = QLocale::c().monthName(month, QLocale::ShortFormat);
      auto* box = Boxes.emplace_back(new QCheckBox(name, this));
      box->setObjectName(name);
      Grid->addWidget(box, (month - 1) / 3, (month - 1) % 3);
      connect(box, &QCheckBox::toggled, this, [this] {
        QVariantList values;
        for (int each = 1; each <= 12; ++each)
          if (Boxes[each - 1]->isChecked())
            values << each;
        Choose(values);
      });
    }
  }

private:
  void Display() override {
    for (int month = 1; month <= 12; ++month)
      Boxes[month - 1]->setChecked(Values.contains(month));
  }

  std::vector<QCheckBox*> Boxes;
};

/// What a script or a state file has chosen stays in view, even if the data lacks it.
QStringList WithChosen(QStringList names, const QVariantList& chosen) {
  names.removeAll("Vectors");
  names << QVariant(chosen).toStringList();
  names.removeDuplicates();
  return names;
}

/// Any of the input's variables.
class VariablesWidget : public ValuesWidget {
public:
  VariablesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent)
      : ValuesWidget(proxy, property, parent), List(new QListWidget(this)) {
    List->setObjectName("Variables");
    List->setMaximumHeight(5 * fontMetrics().lineSpacing());
    Grid->addWidget(List);
    connect(List, &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
      QVariantList values = Values;
      values.removeAll(item->text());
      if (item->checkState() == Qt::Checked)
        values << item->text();
      Choose(values);
    });
  }

private:
  void Display() override {
    List->clear();
    for (const QString& name : WithChosen(Offered.Variables, Values))
      (new QListWidgetItem(name, List))
          ->setCheckState(Values.contains(name) ? Qt::Checked : Qt::Unchecked);
  }

  QListWidget* const List;
};

/// One of the input's variables, or none.
class VariableWidget : public ValuesWidget {
public:
  VariableWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent)
      : ValuesWidget(proxy, property, parent), List(new QComboBox(this)) {
    List->setObjectName("Variable");
    List->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    Grid->addWidget(List);
    connect(List, &QComboBox::currentTextChanged, this,
            [this](const QString& name) { Choose({name}); });
  }

private:
  void Display() override {
    List->clear();
    List->addItems(WithChosen(QStringList{""} + Offered.Variables, Values));
    List->setCurrentIndex(List->findText(Values.value(0).toString()));
  }

  QComboBox* const List;
};

/// The two or three of a reader's variables that make a vector.
class ComponentsWidget : public ValuesWidget {
public:
  ComponentsWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent)
      : ValuesWidget(proxy, property, parent) {
    for (int i = 0; i < 3; ++i) {
      auto* list = Lists.emplace_back(new QComboBox(this));
      list->setObjectName(QString("Component%1").arg(i));
      list->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
      Grid->addWidget(list, i, 0);
      connect(list, &QComboBox::currentTextChanged, this, [this] { Read(); });
    }
  }

private:
  void Read() {
    QVariantList values;
    // Each needs the one before, or it would be taken for another axis.
    bool open = true;
    for (QComboBox* list : Lists) {
      list->setEnabled(open);
      open = open && list->currentIndex() > 0;
      if (open)
        values << list->currentText();
    }
    Choose(values);
  }

  void Display() override {
    // Those of all grids: a staggered vector's components are not on its own.
    const vtkSMPropertyHelper arrays(proxy(), "PointArrayInfo");
    QStringList names;
    for (unsigned i = 0; i < arrays.GetNumberOfElements(); i += 2)
      names << arrays.GetAsString(i);
    names = WithChosen(names, Values);
    for (int i = 0; i < 3; ++i) {
      Lists[i]->clear();
      Lists[i]->addItem(i == 0 ? "Auto" : "");
      Lists[i]->addItems(names);
      Lists[i]->setCurrentIndex(static_cast<int>(names.indexOf(Values.value(i).toString())) + 1);
    }
    Read();
  }

  std::vector<QComboBox*> Lists;
};

} // namespace

ValuesWidget* NewValuesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent) {
  const QString kind = property->GetPanelWidget();
  if (kind == "sluice_automatic")
    return new AutomaticWidget(proxy, property, parent);
  if (kind == "sluice_axes")
    return new AxesWidget(proxy, property, parent);
  if (kind == "sluice_components")
    return new ComponentsWidget(proxy, property, parent);
  if (kind == "sluice_months")
    return new MonthsWidget(proxy, property, parent);
  if (kind == "sluice_variable")
    return new VariableWidget(proxy, property, parent);
  if (kind == "sluice_times")
    return new TimesWidget(proxy, property, parent);
  if (kind == "sluice_variables")
    return new VariablesWidget(proxy, property, parent);
  return nullptr;
}

} // namespace sluice
