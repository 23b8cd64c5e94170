package dev.headrace.systemtests.differential;

import org.apache.kafka.common.Uuid;

/** A topic under both of its identities, so that one request serves the versions with names and those with ids. */
record Topic(String name, Uuid id) {
    static final Topic MISSING = new Topic("never-created", new Uuid(0x1234, 0x5678));
    static final Topic ILLEGAL = new Topic("not a legal name!", Uuid.ZERO_UUID);

    /** How this topic is named in {@link Request} templates: the field takes a {@code Topic}. */
    static final String FIELD = "topic";
}
