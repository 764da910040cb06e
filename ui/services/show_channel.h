// The channel over which Python's warplens.show reaches an open window.
//
// It is the socket `region` in a folder that only the user can enter: warplens-UID, in
// XDG_RUNTIME_DIR or else in /tmp. Both ends also check the other's user. A request is one line of
// JSON, {"version": 1, "session": PATH, "explain": BOOL}, and the reply is {"error": TEXT or null}.
#pragma once

#include "app/document/document.h"

#include <QObject>
#include <QTimer>

class QLocalServer;
class QLocalSocket;
class QLockFile;

namespace warplens::ui {

/// One window listens at a time, and another takes over when it closes.
class ShowChannel : public QObject {
    Q_OBJECT

public:
    ShowChannel();
    ~ShowChannel() override;

    /// Arrays that were shown are removed in time, unless they are marked by this.
    static void keepFilesOf(const Document& document);

signals:
    void requested(const warplens::Document& document, bool explain);

private:
    void listen();
    void serve(QLocalSocket& socket);

    std::unique_ptr<QLockFile> m_lock;
    std::unique_ptr<QLocalServer> m_server;
    QTimer m_retry;
};

} // namespace warplens::ui
