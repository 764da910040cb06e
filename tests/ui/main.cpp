#include "tests/ui/window_fixture.h"
#include "ui/widgets/theme.h"

#include <QApplication>

/// window_tests GROUP [Qt Test's arguments]
int main(int argc, char** argv) {
    const auto group = warplens::test::testGroups().find(argc > 1 ? argv[1] : "");
    if (group == warplens::test::testGroups().end()) {
        for (const auto& [name, factory] : warplens::test::testGroups())
            qWarning("a group is needed, such as %s", name.c_str());
        return 2;
    }
    // Preferences and recovery copies stay away from the user's own.
    const warplens::test::Scratch home;
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"})
        qputenv(variable, home.path().c_str());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("warplens");
    warplens::ui::applyTheme(warplens::ui::Theme::Light);
    return QTest::qExec(group->second().get(), argc - 1, argv + 1);
}
