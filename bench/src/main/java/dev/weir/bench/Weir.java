package dev.weir.bench;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;

/** A running {@code weir serve}. */
record Weir(Child child, Path config, int ingestPort, int opsPort) {
    static final String BOTH_ROLES = "gateway,aggregator";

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

    void post(String events) throws Exception {
        child.post(ingestPort, "/v1/events/activity", events);
    }

    JsonNode json(String path) throws Exception {
        return Rig.JSON.readTree(get(path));
    }
}
