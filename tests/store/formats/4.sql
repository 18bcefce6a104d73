-- A store in format 4, as SQLite dumps it. Never edit this: users have stores like it.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('4');
CREATE TABLE audit (
	guild_id BIGINT NOT NULL, 
	id BIGINT NOT NULL, 
	channel_id BIGINT NOT NULL, 
	user_id BIGINT NOT NULL, 
	time BIGINT NOT NULL, 
	command VARCHAR NOT NULL, 
	detail BLOB NOT NULL, 
	PRIMARY KEY (guild_id, id, channel_id, command)
);
CREATE TABLE backfills (
	channel_id BIGINT NOT NULL,
	request_id BIGINT NOT NULL,
	place_id BIGINT NOT NULL,
	read BIGINT NOT NULL,
	learned BIGINT NOT NULL,
	report_to BIGINT,
	most BIGINT,
	before_id BIGINT,
	PRIMARY KEY (channel_id)
);
INSERT INTO "backfills" VALUES(10,500,10,3,2,10,NULL,110);
CREATE TABLE channels (
	id BIGINT NOT NULL,
	guild_id BIGINT NOT NULL,
	learn_from BIGINT NOT NULL,
	read_to BIGINT NOT NULL,
	timer BIGINT NOT NULL,
	retention BIGINT NOT NULL,
	paused_until BIGINT NOT NULL,
	enabled BOOLEAN NOT NULL,
	chance DOUBLE NOT NULL, reset_at BIGINT DEFAULT '0' NOT NULL, rechecked_to BIGINT DEFAULT '0' NOT NULL, expired_to BIGINT DEFAULT '0' NOT NULL, pauses_learning BOOLEAN DEFAULT 0 NOT NULL, shared BOOLEAN DEFAULT 0 NOT NULL, is_excluded BOOLEAN DEFAULT 0 NOT NULL, mode VARCHAR DEFAULT 'both' NOT NULL, restored_from BIGINT,
	PRIMARY KEY (id)
);
INSERT INTO "channels" VALUES(10,1,100,400,60000000,0,5,1,0.1,0,0,0,0,0,0,'both',NULL);
CREATE TABLE disabled_stretches (
	channel_id BIGINT NOT NULL, 
	start_id BIGINT NOT NULL, 
	end_id BIGINT NOT NULL, 
	cause INTEGER NOT NULL, 
	PRIMARY KEY (channel_id, start_id, cause)
);
INSERT INTO "disabled_stretches" VALUES(10,200,400,0);
CREATE TABLE erasures (
	sequence INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	reason VARCHAR NOT NULL, 
	guild_id BIGINT, 
	selection JSON NOT NULL
);
CREATE TABLE guilds (
	id BIGINT NOT NULL,
	bot_id BIGINT,
	left_at BIGINT,
	blocked BLOB, filter VARCHAR DEFAULT 'slurs' NOT NULL, newcomers BIGINT, ignored_members JSON, ignored_roles JSON, paused_until BIGINT DEFAULT '0' NOT NULL, language VARCHAR, allowed BLOB, bot_role_id BIGINT, bot_names JSON,
	PRIMARY KEY (id)
);
INSERT INTO "guilds" VALUES(1,7,NULL,X'B15AA73DD765FBB7A3185978E4D816B7F497629FEA27052F007AF3D31E19CA6B86559121694C95780A2DFE6C','slurs',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL);
CREATE TABLE key_check (
	sealed BLOB NOT NULL
);
INSERT INTO "key_check" VALUES(X'352CA699ABD7BB8C94A3A87712687F97C7738D42907F382391615315F8C1E66F6928');
CREATE TABLE members (
	id BIGINT NOT NULL,
	learn_from BIGINT NOT NULL,
	imitation BOOLEAN NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "members" VALUES(21,9223372036854775807,0);
INSERT INTO "members" VALUES(20,0,1);
CREATE TABLE messages (
	sequence INTEGER NOT NULL, 
	id BIGINT NOT NULL, 
	guild_id BIGINT NOT NULL, 
	channel_id BIGINT NOT NULL, 
	time BIGINT NOT NULL, 
	version BIGINT NOT NULL, 
	text_id BIGINT NOT NULL, 
	thread_id BIGINT, 
	author_id BIGINT, 
	reply_to BIGINT, 
	tenure BIGINT, 
	imported BOOLEAN NOT NULL, 
	uploaded BOOLEAN DEFAULT 0 NOT NULL, upload_id BIGINT, is_from_here BOOLEAN DEFAULT 0 NOT NULL, claimed_thread_id BIGINT, laughs BIGINT, sender_id BIGINT, is_accepted BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (sequence), 
	CONSTRAINT messages_by_id UNIQUE (id, channel_id)
);
INSERT INTO "messages" VALUES(1,120,1,10,2,3,1,11,20,NULL,NULL,0,0,NULL,0,NULL,NULL,NULL,0);
INSERT INTO "messages" VALUES(2,4611686018427387905,1,10,0,0,2,NULL,NULL,NULL,NULL,1,0,NULL,0,NULL,NULL,NULL,0);
INSERT INTO "messages" VALUES(3,110,1,10,1,0,3,NULL,20,NULL,NULL,0,0,NULL,0,NULL,NULL,NULL,0);
CREATE TABLE posts (
	id BIGINT NOT NULL, 
	guild_id BIGINT NOT NULL, 
	channel_id BIGINT NOT NULL, 
	place_id BIGINT NOT NULL, 
	time BIGINT NOT NULL, 
	reactions BIGINT NOT NULL, 
	parts JSON, subject_id BIGINT, 
	PRIMARY KEY (id)
);
CREATE TABLE removals (
	sequence INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	channel_id BIGINT NOT NULL, 
	message_id BIGINT NOT NULL, 
	text_id BIGINT NOT NULL, 
	time BIGINT NOT NULL
);
CREATE TABLE senders (
	channel_id BIGINT NOT NULL, 
	id BIGINT NOT NULL, 
	name BLOB, 
	offered_to BIGINT, 
	member_id BIGINT, 
	PRIMARY KEY (channel_id, id)
);
CREATE TABLE state (
	last_text BIGINT NOT NULL, 
	dead_bytes BIGINT NOT NULL, 
	aware_from BIGINT NOT NULL, 
	unaware_from BIGINT, 
	id_key BLOB
, addressed_from BIGINT DEFAULT '0' NOT NULL);
INSERT INTO "state" VALUES(3,1161,0,NULL,NULL,1588350043633483776);
CREATE TABLE texts (
	id INTEGER NOT NULL, 
	sealed BLOB NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "texts" VALUES(1,X'2FF94335F2F75EA0CB385B2027D9D7DD0983BDAB4CFD7D936FE55347C318990E4A823619E1E92E5870F511D8C988ABC95379CC');
INSERT INTO "texts" VALUES(2,X'C92396BDEDCF3F8F1D53F0CCB892F46F780AD90238EB9EE8F7EBD58386C3A0AC6F4F58028A589B');
INSERT INTO "texts" VALUES(3,X'70D05822ED15AA4D7CE32CB6A36C78FCCA585783D3FA450F0CBDE7F484CC0F6BF04D484E5BF3DB');
CREATE TABLE tombstones (
	message_id BIGINT NOT NULL,
	place_id BIGINT NOT NULL,
	version BIGINT NOT NULL,
	guild_id BIGINT NOT NULL,
	PRIMARY KEY (message_id, place_id, version)
);
INSERT INTO "tombstones" VALUES(130,10,9223372036854775807,1);
CREATE TABLE uploads (
	id BIGINT NOT NULL, 
	guild_id BIGINT NOT NULL, 
	channel_id BIGINT NOT NULL, 
	notice_to BIGINT NOT NULL, 
	learned BIGINT, 
	is_cancelled BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id)
);
CREATE INDEX channels_by_guild ON channels (guild_id);
CREATE INDEX messages_by_arrival ON messages (channel_id, text_id);
CREATE INDEX messages_by_time ON messages (channel_id, time, text_id);
CREATE INDEX messages_by_author ON messages (author_id, channel_id);
CREATE INDEX messages_by_thread ON messages (thread_id, time) WHERE thread_id IS NOT NULL;
CREATE INDEX messages_by_newcomers ON messages (channel_id, time, tenure) WHERE tenure IS NOT NULL;
CREATE INDEX removals_by_channel ON removals (channel_id, sequence);
CREATE INDEX posts_by_channel ON posts (channel_id, time);
CREATE INDEX posts_by_time ON posts (time);
CREATE INDEX messages_by_upload ON messages (upload_id) WHERE upload_id IS NOT NULL;
CREATE INDEX messages_by_claim ON messages (channel_id, claimed_thread_id) WHERE claimed_thread_id IS NOT NULL;
CREATE INDEX messages_to_check ON messages (channel_id, time) WHERE NOT (imported = 1 AND is_from_here = 0);
CREATE INDEX messages_from_discord ON messages (channel_id, time) WHERE imported = 0;
CREATE INDEX messages_with_laughs ON messages (channel_id, time, id, laughs) WHERE laughs > 0;
DELETE FROM "sqlite_sequence";
COMMIT;
