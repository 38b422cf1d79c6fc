// A producer's broker has stopped answering, so records fill its buffer. The broker is a socket
// of this program's, and the producer is given the metadata that it would have had from before.
//
// Needs:  org.apache.kafka:kafka-clients:3.8.0
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   backlog or heap
// Holder: com.acme.KafkaNoBroker.producer
// Bytes:  28 MiB or more
// Says:   RecordAccumulator
// Says:   (?i)broker
package com.acme;

import harness.Harness;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.internals.ProducerMetadata;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.requests.MetadataResponse;
import org.apache.kafka.common.serialization.StringSerializer;

public class KafkaNoBroker {
    static final String TOPIC = "page-views";

    static KafkaProducer<String, String> producer;

    static void rememberBroker(int port) throws ReflectiveOperationException {
        MetadataResponseData cluster = new MetadataResponseData();
        cluster.brokers().add(new MetadataResponseBroker().setHost("127.0.0.1").setPort(port));
        cluster.topics().add(new MetadataResponseTopic()
                .setName(TOPIC)
                .setPartitions(List.of(new MetadataResponsePartition())));
        Field field = KafkaProducer.class.getDeclaredField("metadata");
        field.setAccessible(true);
        ProducerMetadata metadata = (ProducerMetadata) field.get(producer);
        long now = System.currentTimeMillis();
        metadata.add(TOPIC, now);
        metadata.updateWithCurrentRequestVersion(
                new MetadataResponse(cluster, (short) 12), false, now);
    }

    public static void main(String[] args) throws Exception {
        ServerSocket broker = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", "127.0.0.1:" + broker.getLocalPort(),
                "buffer.memory", 128 << 20,
                "delivery.timeout.ms", Integer.MAX_VALUE);
        producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        rememberBroker(broker.getLocalPort());
        for (int view = 0; view < 30_000; view++) {
            producer.send(new ProducerRecord<>(TOPIC, Harness.text(view, 1000)));
        }
        Harness.dump(broker);
    }
}
