#include "ValuesWidget.h"

#include <pqLineEdit.h>
#include <vtkPVXMLElement.h>
#include <vtkSMIntVectorProperty.h>

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleValidator>

#include <cmath>

namespace sluice {
namespace {

/// With no digit lost, or a box would miss the points on its faces.
QString Exactly(double number) {
  const double size = std::abs(number);
  return QString::number(number, size >= 1e-3 && size < 1e15 ? 'f' : 'g',
                         QLocale::FloatingPointShortest);
}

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
      connect(list, &QComboBox::currentTextChanged, this, [this] { Read(); });
    }
  }

private:
  /// What StartTime and EndTime take for the ends of the data; a TimeRange has 0, -1 for both.
  static constexpr double End = 1e30;
  static inline const QVariantList Ends{-End, End};
  static inline const QVariantList All{0.0, -1.0};

  void Read() {
    QVariantList values;
    for (const QComboBox* list : Lists) {
      const int item = list->findText(list->currentText());
      bool isNumber = true;
      values << (item >= 0 ? list->itemData(item) : list->currentText().toDouble(&isNumber));
      // Text that is no time must not pass for the last one that was.
      if (!isNumber)
        values.back() = std::nan("");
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
      if (item < 0)
        list->setEditText(Exactly(values[i].toDouble()));
    }
    Listed = Offered.Times;
  }

  void Fill(QComboBox* list) const {
    list->clear();
    list->addItem("First step", -End);
    for (int step = 0; step < static_cast<int>(Offered.Times.size()); ++step) {
      const QString number = Exactly(Offered.Times[step]);
      const QString date = Offered.Dates.value(step).remove("T00:00:00").replace('T', ' ');
      list->addItem(date.isEmpty() ? number : date + " (" + number + ")", Offered.Times[step]);
    }
    list->addItem("Last step", End);
  }

  std::vector<QComboBox*> Lists;
  std::vector<double> Listed;
};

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

} // namespace

ValuesWidget* NewAutomaticWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent) {
  return new AutomaticWidget(proxy, property, parent);
}

ValuesWidget* NewTimesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent) {
  return new TimesWidget(proxy, property, parent);
}

ValuesWidget* NewAxesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent) {
  return new AxesWidget(proxy, property, parent);
}

} // namespace sluice
