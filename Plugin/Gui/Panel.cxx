#include "Panel.h"

#include "Server.h"
#include "Timeline.h"

#include <pqActiveObjects.h>
#include <pqApplicationCore.h>
#include <pqPipelineSource.h>
#include <pqProgressManager.h>
#include <pqProxyWidget.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMProxy.h>

#include <QGridLayout>
#include <QJsonDocument>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

namespace sluice {
namespace {

struct Tier {
  const char* Name;
  const char* Hits;
  const char* Bytes;
};
constexpr std::array<Tier, 3> Tiers{{{"Memory", "memory_hits", "memory_bytes"},
                                     {"Disk", "disk_fetches", "disk_bytes"},
                                     {"Source", "source_fetches", "source_bytes"}}};

QString SizeText(const QJsonValue& bytes) {
  return QLocale::c().formattedDataSize(static_cast<qint64>(bytes.toDouble()), 1);
}

/// Names of sources and folders are the user's text, and never markup.
QLabel* NewLabel(const QString& name) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setWordWrap(true);
  // A long path must not widen the panel.
  label->setMinimumWidth(1);
  return label;
}

void AddHeading(QVBoxLayout* column, const QString& text) {
  column->addWidget(pqProxyWidget::newGroupLabelWidget(text, column->parentWidget()));
}

QString CompartmentsText(const QJsonArray& compartments) {
  constexpr int most = 64;
  QStringList lines;
  for (int i = 0; i < compartments.size() && i < most; ++i) {
    const auto part = [&](const QString& noun) {
      const QString numbers = compartments[i][noun + 's'].toString();
      bool single = false;
      numbers.toLongLong(&single);
      return noun + (single ? " " : "s ") + numbers;
    };
    lines << part("rank").replace(0, 1, 'R') + " took " + part("step");
  }
  if (compartments.size() > most)
    lines << QString("and %1 more compartments").arg(compartments.size() - most);
  return lines.join('\n');
}

} // namespace

Panel::Panel(QWidget* parent) : QDockWidget("Sluice", parent) {
  setObjectName("SluicePanel");
  auto* page = new QWidget;
  page->setObjectName("Page");
  auto* column = new QVBoxLayout(page);
  column->addWidget(NewLabel("Title"));
  Run = new QWidget(page);
  Run->setObjectName("Run");
  column->addWidget(Run);
  BuildRun(new QVBoxLayout(Run));
  BuildCache(column);
  column->addStretch();
  auto* scroller = new QScrollArea;
  scroller->setObjectName("Scroller");
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setWidgetResizable(true);
  scroller->setMinimumWidth(17 * fontMetrics().height());
  scroller->setWidget(page);
  setWidget(scroller);
  Run->hide();

  auto* timer = new IdleQueryTimer(this, [this] { QueryServer(nullptr); });
  const auto soon = [timer] { timer->start(); };
  connect(&pqActiveObjects::instance(), &pqActiveObjects::sourceChanged, this, soon);
  connect(&pqActiveObjects::instance(), &pqActiveObjects::serverChanged, this, soon);
  // Save Data updates no source.
  connect(pqApplicationCore::instance()->getProgressManager(), &pqProgressManager::progressEndEvent,
          this, soon);
}

void Panel::BuildRun(QVBoxLayout* column) {
  column->setContentsMargins(0, 0, 0, 0);
  column->addWidget(NewLabel("Time"));
  column->addWidget(NewLabel("Endings"));
  column->addWidget(NewLabel("Seeds"));
  QLabel* advice = NewLabel("Advice");
  advice->setStyleSheet("background: #fff3cd; color: black; padding: 4px");
  column->addWidget(advice);

  AddHeading(column, "Tiers");
  auto* table = new QGridLayout;
  table->addWidget(new QLabel("Hits"), 0, 1, Qt::AlignRight);
  table->addWidget(new QLabel("Bytes"), 0, 2, Qt::AlignRight);
  int row = 1;
  for (const Tier& tier : Tiers) {
    table->addWidget(new QLabel(tier.Name), row, 0);
    for (const bool hits : {true, false}) {
      QLabel* figure = NewLabel(hits ? tier.Hits : tier.Bytes);
      figure->setAlignment(Qt::AlignRight);
      table->addWidget(figure, row, hits ? 1 : 2);
    }
    ++row;
  }
  column->addLayout(table);

  AddHeading(column, "Ranks");
  Ranks = new Timeline;
  Ranks->setObjectName("Timeline");
  column->addWidget(Ranks);
  column->addWidget(NewLabel("Compartments"));
}

void Panel::BuildCache(QVBoxLayout* column) {
  AddHeading(column, "Disk cache");
  Clear = new QPushButton("Clear");
  Clear->setObjectName("Clear");
  Clear->setToolTip("Empty it on all of the server's nodes. Jobs that use it only lose time.");
  connect(Clear, &QPushButton::clicked, this, [this] { QueryServer("ClearCache"); });
  auto* row = new QHBoxLayout;
  row->addWidget(NewLabel("CacheSize"), 1);
  row->addWidget(Clear);
  column->addLayout(row);
  column->addWidget(NewLabel("CacheFolder"));
}

void Panel::QueryServer(const char* command) {
  const pqActiveObjects& active = pqActiveObjects::instance();
  pqPipelineSource* source = active.activeSource();
  QJsonObject found;
  const vtkSmartPointer<vtkSMProxy> monitor = NewHelper(active.proxyManager(), "Monitor");
  if (monitor) {
    if (source)
      vtkSMPropertyHelper(monitor, "Source").Set(source->getProxy());
    monitor->UpdateVTKObjects();
    if (command)
      monitor->InvokeCommand(command);
    monitor->InvokeCommand("Collect");
    monitor->UpdatePropertyInformation();
    found =
        QJsonDocument::fromJson(vtkSMPropertyHelper(monitor, "Findings").GetAsString()).object();
  }
  const QJsonObject run = found.value("run").toObject();
  const bool saved = run["saved"].toBool();
  if (!monitor)
    SetLabelText("Title", "The server has not loaded Sluice.");
  else if (run.isEmpty())
    SetLabelText("Title", "Select a Sluice reader or filter that has run, to see what it did.");
  else if (found.value("upstream").toBool())
    SetLabelText("Title", "The last run upstream of " + source->getSMName());
  else
    SetLabelText("Title", (saved ? "The saving of " : "The last run of ") + source->getSMName());
  ShowRun(run);
  ShowCache(found.value("cache").toObject());
}

void Panel::ShowRun(const QJsonObject& run) {
  Run->setVisible(!run.isEmpty());
  const QJsonObject did = run["figures"].toObject();
  const double predicted = did["predicted_seconds"].toDouble();
  SetLabelText("Time", "Took " + DurationText(did["seconds"].toDouble()) +
                           (predicted > 0 ? "; predicted " + DurationText(predicted) : ""));
  const double outside = did["seeds_outside"].toDouble();
  const double invalid = did["seeds_invalid"].toDouble();
  SetLabelText("Seeds", outside + invalid > 0
                            ? QString("Seeds with no line: %1 outside, %2 on invalid values")
                                  .arg(outside, 0, 'f', 0)
                                  .arg(invalid, 0, 'f', 0)
                            : "");
  SetLabelText("Endings", run["endings"].toString());
  SetLabelText("Advice", run["advice"].toString());
  for (const Tier& tier : Tiers) {
    SetLabelText(tier.Hits, QString::number(did[tier.Hits].toDouble(), 'f', 0));
    SetLabelText(tier.Bytes, SizeText(did[tier.Bytes]));
  }
  Ranks->SetRanks(run["timeline"].toArray());
  SetLabelText("Compartments", CompartmentsText(run["compartments"].toArray()));
}

void Panel::ShowCache(const QJsonObject& cache) {
  const int nodes = cache["nodes"].toInt();
  const bool holds = cache["bytes"].toDouble() > 0;
  SetLabelText("CacheSize", holds
                                ? SizeText(cache["bytes"]) + " of " + SizeText(cache["capacity"]) +
                                      (nodes > 1 ? QString(" on %1 nodes").arg(nodes) : "")
                                : "Empty");
  SetLabelText("CacheFolder", cache["problem"].toString(cache["folder"].toString()));
  Clear->setEnabled(holds);
}

void Panel::SetLabelText(const QString& label, const QString& text) {
  auto* shown = findChild<QLabel*>(label);
  shown->setText(text);
  shown->setVisible(!text.isEmpty());
}

} // namespace sluice
