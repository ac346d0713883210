#include "ValuesWidget.h"

#include <vtkSMPropertyHelper.h>
#include <vtkSMProxy.h>

#include <QComboBox>
#include <QListWidget>

namespace sluice {
namespace {

/// What a script or a state file has chosen stays in view, even if the data lacks it.
QStringList WithChosen(QStringList names, const QVariantList& chosen) {
  names.removeAll("Vectors");
  names << QVariant(chosen).toStringList();
  names.removeDuplicates();
  return names;
}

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

class ComponentsWidget : public ValuesWidget {
public:
  ComponentsWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent)
      : ValuesWidget(proxy, property, parent) {
    for (int i = 0; i < 3; ++i) {
      auto* list = Lists.emplace_back(new QComboBox(this));
      list->setObjectName(QString("Component%1").arg(i));
      list->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
      Grid->addWidget(list, 0, i);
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

ValuesWidget* NewVariablesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent) {
  return new VariablesWidget(proxy, property, parent);
}

ValuesWidget* NewComponentsWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent) {
  return new ComponentsWidget(proxy, property, parent);
}

} // namespace sluice
