#include "ui/widgets/reading_dialog.h"

#include "app/document/job.h"
#include "app/io/raw_guess.h"
#include "app/io/read.h"
#include "app/io/yuv_guess.h"
#include "app/render/picture.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "ui/model/qt_text.h"
#include "ui/model/worker.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>

namespace warplens::ui {
namespace {

constexpr QSize kPreviewSize(440, 330);
constexpr std::array kLayouts{Layout::HW, Layout::HWC, Layout::CHW, Layout::NCHW, Layout::NHWC};

QImage previewOf(const SharedImage& image, std::optional<YuvFormat> yuv) {
    const Job job(image, yuv ? Pipeline{{stage::Yuv{*yuv}}} : Pipeline{});
    const Size size = job.outputShape().size();
    const Index step = std::max(ceilDiv(size.width, kPreviewSize.width()),
                                ceilDiv(size.height, kPreviewSize.height()));
    const Region region{0, 0, ceilDiv(size.width, step), ceilDiv(size.height, step), step};
    const Picture picture =
        render(job.evaluate(*makeBackend(BackendKind::Reference), region, 0).values, region,
               {{}, defaultRange(*image)});
    return QImage(reinterpret_cast<const uchar*>(picture.colours.data()),
                  static_cast<int>(region.width), static_cast<int>(region.height),
                  QImage::Format_ARGB32)
        .copy()
        .scaled(kPreviewSize, Qt::KeepAspectRatio);
}

Index countIn(const QLineEdit* field, const std::string& name) {
    return field->text().trimmed().isEmpty() ? 0 : parseCount(field->text().toStdString(), name);
}

class ReadingDialog : public QDialog {
public:
    ReadingDialog(QWidget* parent, Path file, const ReadOptions& initial)
        : QDialog(parent), m_file(std::move(file)) {
        setWindowTitle("Read " + pathText(m_file.filename()) + " as");
        addFields();
        m_preview->setFixedSize(kPreviewSize);
        m_preview->setAlignment(Qt::AlignCenter);
        m_preview->setStyleSheet("background: " + kCanvasColour.name());
        m_status->setMinimumHeight(3 * fontMetrics().lineSpacing());
        m_status->setAlignment(Qt::AlignTop);
        connect(m_buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(m_buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        auto* layout = new QGridLayout(this);
        layout->addLayout(m_form, 0, 0, 2, 1);
        layout->addWidget(m_preview, 0, 1);
        layout->addWidget(m_status, 1, 1);
        layout->addWidget(m_buttons, 2, 0, 1, 2);
        layout->setColumnMinimumWidth(0, 320);
        layout->setHorizontalSpacing(16);

        m_wantedKey = initial.key;
        display(initial);
        survey();
    }

    /// What the preview shows.
    [[nodiscard]] const ReadOptions& reading() const { return m_previewed; }

private:
    void addFields() {
        for (const StoredType type : storedTypes())
            m_type->addItem(toQt(type.name()));
        m_layout->addItem("From the shape");
        for (const Layout layout : kLayouts)
            m_layout->addItem(toQt(nameOf(layout)));
        m_yuv->addItem("None");
        for (const std::string& name : namesOf<YuvFormat>())
            m_yuv->addItem(toQt(name));
        m_page->setSpecialValueText("All, as a batch");
        m_page->setMaximum(INT_MAX);
        m_shape->setPlaceholderText("Such as 480x640x3");
        m_pitch->setPlaceholderText("No gap between rows");
        m_offset->setPlaceholderText("0");

        m_form->setHorizontalSpacing(10);
        m_form->setVerticalSpacing(6);
        m_form->addRow(m_isRaw);
        m_form->addRow("&Array", m_key);
        m_form->addRow("&Page", m_page);
        m_form->addRow("&Type", m_type);
        m_form->addRow("O&ffset, bytes", m_offset);
        m_form->addRow("Shapes that f&it", m_guessList);
        m_form->addRow("&Shape", m_shape);
        m_form->addRow("&Layout", m_layout);
        m_form->addRow("&Row pitch, bytes", m_pitch);
        m_form->addRow("&YUV format", m_yuv);
        for (QCheckBox* box : {m_bgr, m_upright, m_indices}) {
            m_form->addRow(box);
            connect(box, &QCheckBox::clicked, this, [this] { preview(); });
        }
        for (QComboBox* box : {m_key, m_layout, m_yuv})
            connect(box, &QComboBox::activated, this, [this] { preview(); });
        for (QLineEdit* field : {m_shape, m_pitch})
            connect(field, &QLineEdit::textEdited, this, [this] {
                m_guessList->setCurrentRow(-1);
                preview();
            });
        connect(m_page, &QSpinBox::valueChanged, this, [this] { preview(); });
        connect(m_isRaw, &QCheckBox::clicked, this, [this] { survey(); });
        connect(m_type, &QComboBox::activated, this, [this] { survey(); });
        connect(m_offset, &QLineEdit::textEdited, this, [this] { survey(); });
        connect(m_guessList, &QListWidget::currentRowChanged, this,
                [this](int row) { takeGuess(row); });
    }

    void display(const ReadOptions& reading) {
        const QSignalBlocker quiet(m_page);
        const RawFormat raw = reading.raw.value_or(RawFormat{});
        m_isRaw->setChecked(reading.raw.has_value());
        const bool isDeep = raw.dimensions.empty() && yuvFormatByName(m_file) == YuvFormat::P010;
        m_type->setCurrentText(isDeep ? "uint16" : toQt(raw.type.name()));
        m_offset->setText(raw.offset > 0 ? QString::number(raw.offset) : "");
        m_bgr->setChecked(raw.bgr);
        m_page->setValue(static_cast<int>(reading.page));
        m_upright->setChecked(!reading.ignoresOrientation);
        m_indices->setChecked(reading.paletteIndices);
        displayShape(reading);
    }

    void displayShape(const ReadOptions& reading) {
        const RawFormat raw = reading.raw.value_or(RawFormat{});
        m_shape->setText(toQt(formatShape(raw.dimensions)));
        m_pitch->setText(raw.rowPitch > 0 ? QString::number(raw.rowPitch) : "");
        m_yuv->setCurrentIndex(raw.yuv ? static_cast<int>(*raw.yuv) + 1 : 0);
        m_layout->setCurrentIndex(reading.layout ? m_layout->findText(toQt(nameOf(*reading.layout)))
                                                 : 0);
    }

    void takeGuess(int row) {
        if (row < 0)
            return;
        displayShape(m_guesses.at(row));
        preview();
    }

    [[nodiscard]] ReadOptions typed() const {
        ReadOptions reading;
        if (m_layout->currentIndex() > 0)
            reading.layout = kLayouts.at(m_layout->currentIndex() - 1);
        if (m_isRaw->isChecked()) {
            RawFormat& raw = reading.raw.emplace();
            raw.type = storedTypes().at(m_type->currentIndex());
            raw.offset = countIn(m_offset, "offset");
            raw.dimensions = parseShape(m_shape->text().toStdString(), "shape");
            raw.rowPitch = countIn(m_pitch, "row pitch");
            raw.bgr = m_bgr->isChecked();
            raw.yuv = findName<YuvFormat>(m_yuv->currentText().toStdString());
            return reading;
        }
        if (m_keys.size() > 1)
            reading.key = m_keys.at(m_key->currentIndex());
        reading.page = m_page->value();
        reading.ignoresOrientation = !m_upright->isChecked();
        reading.paletteIndices = m_indices->isChecked();
        return reading;
    }

    /// Finds what there is to choose from, then previews.
    void survey() {
        showRows();
        work([this, raw = m_isRaw->isChecked(), type = storedTypes().at(m_type->currentIndex()),
              offset = m_offset->text().toLongLong()](const Progress&) {
            FileReader reader(m_file);
            auto guesses =
                raw ? guessRawReadings(reader, type, offset) : std::vector<ReadOptions>();
            auto keys = raw ? std::vector<std::string>() : readKeys(m_file);
            return [=, this] { offer(guesses, keys); };
        });
    }

    void offer(const std::vector<ReadOptions>& guesses, const std::vector<std::string>& keys) {
        const bool shapeIsGuessed = m_shape->text().isEmpty() || m_guessList->currentRow() >= 0;
        m_guessList->setCurrentRow(-1);
        m_guessList->clear();
        m_guesses = guesses;
        for (const ReadOptions& guess : guesses)
            m_guessList->addItem(toQt(describeRawShape(guess)));
        m_keys = keys;
        m_key->clear();
        for (const std::string& key : keys) {
            m_key->addItem(toQt(printable(key)));
            if (key == m_wantedKey)
                m_key->setCurrentIndex(m_key->count() - 1);
        }
        showRows();
        if (shapeIsGuessed && !guesses.empty())
            m_guessList->setCurrentRow(0);
        else
            preview();
    }

    void showRows() {
        const bool raw = m_isRaw->isChecked();
        for (QWidget* field : std::initializer_list<QWidget*>{m_type, m_offset, m_guessList,
                                                              m_shape, m_pitch, m_yuv, m_bgr})
            m_form->setRowVisible(field, raw);
        m_form->setRowVisible(m_key, !raw && m_keys.size() > 1);
        m_form->setRowVisible(m_layout, raw || m_facts.isArray);
        m_form->setRowVisible(m_page, !raw && m_facts.pages > 1);
        m_form->setRowVisible(m_upright, !raw && m_facts.orientation > 1);
        m_form->setRowVisible(m_indices, !raw && m_facts.hasPalette);
    }

    void preview() {
        try {
            work([this, reading = typed()](const Progress&) {
                const auto image = std::make_shared<const Image>(readImage(m_file, reading));
                const auto yuv = reading.raw ? reading.raw->yuv : std::nullopt;
                const std::string text =
                    yuv ? fmt::format("{} frame of {}, which a yuv stage decodes", nameOf(*yuv),
                                      pictureSizeOf(*yuv, image->pixels.shape()))
                        : image->describe();
                return
                    [this, reading, picture = previewOf(image, yuv), text, facts = image->facts] {
                        m_previewed = reading;
                        m_facts = facts;
                        m_preview->setPixmap(QPixmap::fromImage(picture));
                        report(toQt(text), true);
                        showRows();
                    };
            });
        } catch (const Error& error) {
            // As work, so that it also replaces a preview that is under way.
            work([error](const Progress&) -> Worker::Action { throw Error(error); });
        }
    }

    void work(const Worker::Work& job) {
        m_buttons->button(QDialogButtonBox::Ok)->setEnabled(false);
        m_worker.start(job, [this](const Error& error) {
            m_preview->clear();
            report(sentence(toQt(error.what()).remove(pathText(m_file) + ": ").toStdString()),
                   false);
        });
    }

    void report(const QString& text, bool readable) {
        m_status->setText(text);
        setTone(m_status, readable ? Tone::Quiet : Tone::Bad);
        m_buttons->button(QDialogButtonBox::Ok)->setEnabled(readable);
    }

    const Path m_file;
    ReadOptions m_previewed;
    FileFacts m_facts{.isArray = true};
    std::optional<std::string> m_wantedKey;
    std::vector<std::string> m_keys;
    std::vector<ReadOptions> m_guesses;

    QFormLayout* m_form = new QFormLayout;
    QCheckBox* m_isRaw = described(new QCheckBox("A raw &dump, with no header"), "reading.raw",
                                   "Bytes as cudaMemcpy or fwrite leaves them");
    QComboBox* m_key = described(new QComboBox, "reading.key", "Which of the file's arrays");
    QSpinBox* m_page = described(new QSpinBox, "reading.page", "Which page, from 1");
    QComboBox* m_type = described(new QComboBox, "reading.type", "The type of each value");
    QLineEdit* m_offset = described(new QLineEdit, "reading.offset", "Bytes to skip at the start");
    QListWidget* m_guessList =
        described(new QListWidget, "reading.guesses",
                  "Shapes that use up the file exactly, the likeliest first");
    QLineEdit* m_shape =
        described(new QLineEdit, "reading.shape",
                  "The lengths in the order of the layout, so the height before the width");
    QComboBox* m_layout = described(new QComboBox, "reading.layout",
                                    "The order of the axes: batch, channels, height and width");
    QLineEdit* m_pitch =
        described(new QLineEdit, "reading.pitch", "From the start of one row to the next");
    QComboBox* m_yuv = described(
        new QComboBox, "reading.yuv",
        "A camera's or a decoder's frame. The shape of 4:2:0 has 3/2 of the picture's rows.");
    QCheckBox* m_bgr = described(new QCheckBox("&Blue comes first (BGR)"), "reading.bgr",
                                 "As OpenCV holds colour");
    QCheckBox* m_upright = described(new QCheckBox("Turn it &upright"), "reading.upright",
                                     "Apply the orientation that the file records");
    QCheckBox* m_indices = described(new QCheckBox("Palette i&ndices, not colours"),
                                     "reading.indices", "As segmentation masks are used");
    QLabel* m_preview = described(new QLabel, "reading.preview", "The file, read in this way");
    QLabel* m_status = paragraph("reading.status");
    QDialogButtonBox* m_buttons =
        new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    // Last, so that its thread has ended before anything that it uses does.
    Worker m_worker;
};

} // namespace

std::optional<ReadOptions> askReading(QWidget* parent, const Path& file,
                                      const ReadOptions& initial) {
    ReadingDialog dialog(parent, file, initial);
    return dialog.exec() == QDialog::Accepted ? std::optional(dialog.reading()) : std::nullopt;
}

} // namespace warplens::ui
