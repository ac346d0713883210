#pragma once

#include <QDockWidget>
#include <QJsonObject>

class QPushButton;
class QVBoxLayout;

namespace sluice {

class Timeline;

/// Shows what the active source's last run did on the server, and the disk tier there.
class Panel : public QDockWidget {
public:
  explicit Panel(QWidget* parent);

private:
  void BuildRun(QVBoxLayout* column);
  void BuildCache(QVBoxLayout* column);
  /// Sends the monitor's `command` first, if there is one.
  void QueryServer(const char* command);
  void ShowRun(const QJsonObject& run);
  void ShowCache(const QJsonObject& cache);
  /// Hides the label while it has no text.
  void SetLabelText(const QString& label, const QString& text);

  QWidget* Run = nullptr;
  Timeline* Ranks = nullptr;
  QPushButton* Clear = nullptr;
};

} // namespace sluice
