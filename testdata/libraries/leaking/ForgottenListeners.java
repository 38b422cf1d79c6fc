// Each view listens to the settings, and is never removed. The JDK's class holds the listeners.
//
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: com.acme.ForgottenListeners$Settings.changes
// Bytes:  22 MiB or more
// Says:   4,?000
// Says:   \$ReportView\b
package com.acme;

import harness.Harness;
import java.beans.PropertyChangeSupport;

public class ForgottenListeners {
    static final class Settings {
        final PropertyChangeSupport changes = new PropertyChangeSupport(this);
    }

    static final class ReportView {
        private String html;

        ReportView(int id) {
            html = Harness.text(id, 6000);
            SETTINGS.changes.addPropertyChangeListener(event -> html = null);
        }
    }

    static final Settings SETTINGS = new Settings();

    public static void main(String[] args) {
        for (int id = 0; id < 4000; id++) new ReportView(id);
        Harness.dump();
    }
}
