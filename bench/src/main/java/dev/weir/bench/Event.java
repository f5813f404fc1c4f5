package dev.weir.bench;

import java.util.UUID;

/** One activity event, with the fields that the checks need. {@code id} is empty if it has none. */
record Event(String user, String name, String country, int cents, long time, String id, String json) {
    Event withId(UUID uuid) {
        String text = uuid.toString();
        return new Event(
                user, name, country, cents, time, text, "{\"insert_id\":\"" + text + "\"," + json.substring(1));
    }

    Event withUser(String other) {
        return new Event(other, name, country, cents, time, id, json.replace(user, other));
    }

    /** As a gateway stores it. */
    String envelope() {
        return "{\"v\":1,\"received\":" + time + ",\"time\":" + time + ",\"user\":\"" + user + "\",\"name\":\"" + name
                + (id.isEmpty() ? "" : "\",\"id\":\"" + id) + "\",\"data\":" + json + "}";
    }
}
