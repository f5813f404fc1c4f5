package dev.weir.bench;

/** A stream's topic, named as Weir names it. No two contenders share a prefix. */
record Topic(String prefix, String stream) {
    String name() {
        return prefix + "." + stream;
    }

    Topic sibling(String other) {
        return new Topic(prefix, other);
    }
}
