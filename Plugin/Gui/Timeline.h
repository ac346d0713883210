#pragma once

#include <QJsonArray>
#include <QWidget>

namespace sluice {

/// As "35 ms", "1.2 s" or "3:25 min".
QString DurationText(double seconds);

/// A row per rank, which shows when it read, computed and was idle, and the steps that it took.
class Timeline : public QWidget {
public:
  using QWidget::QWidget;

  /// As DescribeActivities gives them.
  void SetRanks(const QJsonArray& ranks);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  double RowHeight() const;
  void PaintRow(QPainter& painter, const QRectF& row, const QJsonObject& rank) const;
  void PaintLegend(QPainter& painter, const QRectF& rows) const;

  QJsonArray Ranks;
  double Seconds = 0;
};

} // namespace sluice
