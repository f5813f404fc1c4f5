package dev.weir.bench;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;

/** A running {@code weir serve}. */
record Weir(Child child, Path config, int ingestPort, int opsPort) {
    /** Entries of a config's {@code feeds}. */
    static final String NO_BUILT_IN_FEEDS = """
              activity_events: false
              active_users: false
              user_sessions: false
              log_events: false
              noisy_hosts: false
              metrics: false
            """;

    String get(String path) throws Exception {
        return child.get(opsPort, path);
    }

    JsonNode json(String path) throws Exception {
        return Rig.JSON.readTree(get(path));
    }
}
