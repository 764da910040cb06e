#include "ui/services/show_channel.h"

#include "app/document/json_text.h"
#include "app/document/session.h"
#include "ui/model/qt_text.h"

#include <QFileInfo>
#include <QLocalServer>
#include <QLocalSocket>
#include <QLockFile>

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

namespace warplens::ui {
namespace {

constexpr int kChannelVersion = 1;
constexpr int kRetryMs = 1000;
constexpr qint64 kLongestRequest = 65536;

/// Empty if someone else has made it, or can enter it.
QString privateFolder() {
    const QString runtime = qEnvironmentVariable("XDG_RUNTIME_DIR");
    const QString folder =
        QString("%1/warplens-%2")
            .arg(QFileInfo(runtime).isDir() ? runtime : "/tmp", QString::number(geteuid()));
    const Path path = toPath(folder);
    mkdir(path.c_str(), 0700);
    struct stat found {};
    const bool isPrivate = lstat(path.c_str(), &found) == 0 && S_ISDIR(found.st_mode) &&
                           found.st_uid == geteuid() && (found.st_mode & 0077) == 0;
    return isPrivate ? folder : QString();
}

bool isSameUser(const QLocalSocket& socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return getsockopt(static_cast<int>(socket.socketDescriptor()), SOL_SOCKET, SO_PEERCRED, &peer,
                      &size) == 0 &&
           peer.uid == geteuid();
}

} // namespace

ShowChannel::ShowChannel() {
    connect(&m_retry, &QTimer::timeout, this, &ShowChannel::listen);
    m_retry.start(kRetryMs);
    listen();
}

ShowChannel::~ShowChannel() = default;

void ShowChannel::listen() {
    const QString folder = privateFolder();
    if (folder.isEmpty())
        return;
    auto lock = std::make_unique<QLockFile>(folder + "/lock");
    lock->setStaleLockTime(0);
    if (!lock->tryLock())
        return;
    auto server = std::make_unique<QLocalServer>();
    QLocalServer::removeServer(folder + "/window");
    if (!server->listen(folder + "/window"))
        return;
    m_retry.stop();
    m_lock = std::move(lock);
    m_server = std::move(server);
    connect(m_server.get(), &QLocalServer::newConnection, this, [this] {
        while (QLocalSocket* socket = m_server->nextPendingConnection()) {
            connect(socket, &QLocalSocket::disconnected, socket, &QObject::deleteLater);
            if (isSameUser(*socket))
                connect(socket, &QLocalSocket::readyRead, this, [=, this] { serve(*socket); });
            else
                socket->abort();
        }
    });
}

void ShowChannel::serve(QLocalSocket& socket) {
    if (!socket.canReadLine() && socket.bytesAvailable() < kLongestRequest)
        return;
    Json problem;
    try {
        const Json request = parseJson(socket.readLine(kLongestRequest).toStdString(), "show");
        if (request.value("version", 0) != kChannelVersion)
            refuse("show", "the open window is of another version of Warplens; update it");
        const Document document = readSession(request.at("session").get<std::string>());
        // After the reply, so that the script does not wait while the window asks a question.
        QTimer::singleShot(0, this, [this, document, explain = request.value("explain", false)] {
            emit requested(document, explain);
        });
    } catch (...) {
        problem = currentError().what();
    }
    socket.write(QByteArray::fromStdString(
        Json{{"error", problem}}.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n'));
    socket.flush();
    socket.disconnectFromServer();
}

void ShowChannel::keepFilesOf(const Document& document) {
    for (const InputFile& file : document.files()) {
        const Path folder = file.path.parent_path();
        if (folder.parent_path().string().ends_with("warplens/warplens/shown"))
            QFile(pathText(folder / "keep")).open(QIODevice::WriteOnly);
    }
}

} // namespace warplens::ui
