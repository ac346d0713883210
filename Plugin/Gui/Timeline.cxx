#include "Timeline.h"

#include <QJsonObject>
#include <QPainter>

#include <cmath>

namespace sluice {
namespace {

// Of Okabe and Ito's palette, which the colour-blind can tell apart.
constexpr QRgb ReadColour = 0x0072b2;
constexpr QRgb ComputeColour = 0xe69f00;
constexpr QRgb IdleColour = 0xd9d9d9;

} // namespace

QString DurationText(double seconds) {
  if (seconds < 0.9995)
    return QString("%1 ms").arg(1000 * seconds, 0, 'f', seconds < 0.01 ? 1 : 0);
  if (seconds < 100)
    return QString("%1 s").arg(seconds, 0, 'f', 1);
  const qint64 whole = std::llround(seconds);
  return QString("%1:%2 min").arg(whole / 60).arg(whole % 60, 2, 10, QChar('0'));
}

void Timeline::SetRanks(const QJsonArray& ranks) {
  Ranks = ranks;
  Seconds = 1e-9;
  for (const auto& rank : ranks)
    Seconds = std::max(Seconds, rank.toObject().value("seconds").toDouble());
  const double lines = 2.5 * fontMetrics().height();
  setFixedHeight(static_cast<int>(RowHeight() * static_cast<double>(Ranks.size()) + lines));
  update();
}

double Timeline::RowHeight() const {
  const double line = fontMetrics().height();
  return std::min(2 * line, 16 * line / std::max(1.0, static_cast<double>(Ranks.size())));
}

void Timeline::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const double height = RowHeight();
  const int line = fontMetrics().height();
  const int margin = fontMetrics().horizontalAdvance(QString("Rank %1 ").arg(Ranks.size()));
  const int labelEvery = static_cast<int>(std::ceil(line / height));
  for (int rank = 0; rank < Ranks.size(); ++rank) {
    const QRectF row(margin, rank * height, width() - margin, height - (height > 6 ? 2 : 0));
    if (rank % labelEvery == 0)
      painter.drawText(QRectF(0, row.top(), margin, std::max<double>(line, row.height())),
                       Qt::AlignVCenter, QString("Rank %1").arg(rank));
    PaintRow(painter, row, Ranks.at(rank).toObject());
  }
  PaintLegend(painter,
              {QPointF(margin, 0), QPointF(width(), height * static_cast<double>(Ranks.size()))});
}

void Timeline::PaintRow(QPainter& painter, const QRectF& row, const QJsonObject& rank) const {
  const auto between = [&](double begin, double end) {
    const double scale = row.width() / Seconds;
    return QRectF(row.left() + begin * scale, row.top(), (end - begin) * scale, row.height());
  };
  painter.fillRect(row, QColor(IdleColour));
  // Reading hangs from the top and computing stands on the bottom, since both go on at once.
  const double slot = rank["slot_seconds"].toDouble();
  for (const bool read : {true, false}) {
    const QJsonArray shares = rank[read ? "read" : "compute"].toArray();
    for (int i = 0; i < shares.size(); ++i) {
      QRectF bar = between(i * slot, std::min((i + 1) * slot, rank["seconds"].toDouble()));
      bar.setHeight(row.height() / 2 * shares[i].toDouble() / 100);
      if (!read)
        bar.moveBottom(row.bottom());
      painter.fillRect(bar, QColor(read ? ReadColour : ComputeColour));
    }
  }
  if (row.height() < 1.5 * fontMetrics().height())
    return;
  painter.save();
  painter.setPen(Qt::black);
  const QJsonArray turns = rank["turns"].toArray();
  for (const auto& each : turns) {
    const QJsonObject turn = each.toObject();
    QRectF box = between(turn["begin"].toDouble(), turn["end"].toDouble());
    if (box.width() >= 8)
      painter.drawLine(box.topLeft(), box.bottomLeft());
    box.setTop(box.center().y());
    if (const QString steps = turn["steps"].toString();
        fontMetrics().horizontalAdvance(steps) + 4 <= box.width())
      painter.drawText(box, Qt::AlignCenter, steps);
  }
  painter.restore();
}

void Timeline::PaintLegend(QPainter& painter, const QRectF& rows) const {
  const double line = fontMetrics().height();
  QRectF place(rows.bottomLeft(), QSizeF(rows.width(), line));
  painter.drawText(place, Qt::AlignLeft, "0");
  painter.drawText(place, Qt::AlignRight, DurationText(Seconds));
  place.translate(0, 1.25 * line);
  for (const auto& [name, colour] :
       {std::pair("Read", ReadColour), {"Compute", ComputeColour}, {"Idle", IdleColour}}) {
    painter.fillRect(QRectF(place.left(), place.top() + line / 5, 0.6 * line, 0.6 * line),
                     QColor(colour));
    place.translate(0.8 * line, 0);
    painter.drawText(place, Qt::AlignLeft, name);
    place.translate(fontMetrics().horizontalAdvance(name) + line / 2, 0);
  }
}

} // namespace sluice
