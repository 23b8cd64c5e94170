package dev.headrace.server.api.records;

/** A partition as a request names it. It need not exist. */
record PartitionRef(TopicRef topic, int index) {
    static PartitionRef named(String topic, int index) {
        return new PartitionRef(TopicRef.named(topic), index);
    }
}
