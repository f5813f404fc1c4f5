package dev.weir.kafka;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The second reader of a loop, for tasks that want old records again. It has a consumer only while one does. */
final class Replayer implements AutoCloseable {
    private final Cluster cluster;
    private final Map<TopicPartition, Long> positions = new HashMap<>();
    private @Nullable KafkaConsumer<byte[], ByteBuffer> consumer;

    Replayer(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Reads on from these offsets, and from no other partition. */
    ConsumerRecords<byte[], ByteBuffer> poll(Map<TopicPartition, Long> wanted, Duration wait) {
        if (consumer == null) {
            consumer = cluster.inputReader(Map.of());
        }
        if (!wanted.keySet().equals(positions.keySet())) {
            consumer.assign(wanted.keySet());
            positions.keySet().retainAll(wanted.keySet());
        }
        for (Map.Entry<TopicPartition, Long> from : wanted.entrySet()) {
            if (!from.getValue().equals(positions.put(from.getKey(), from.getValue()))) {
                consumer.seek(from.getKey(), from.getValue());
            }
        }
        ConsumerRecords<byte[], ByteBuffer> records = consumer.poll(wait);
        records.nextOffsets().forEach((partition, next) -> positions.put(partition, next.offset()));
        return records;
    }

    @Override
    public void close() {
        if (consumer != null) {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
            consumer = null;
            positions.clear();
        }
    }
}
