package s3

import "github.com/minio/minio-go/v7"

// Receipt is an upload as plain data, with which another process can complete or abort it. It holds no credentials.
type Receipt struct {
	Location, ID string
	ETags        []string
}

// Receipt describes u.
func (u *Upload) Receipt() Receipt {
	r := Receipt{Location: scheme + u.bucket + "/" + u.key, ID: u.id}
	for _, part := range u.parts {
		r.ETags = append(r.ETags, part.ETag)
	}
	return r
}

// Resume returns the upload that a receipt describes.
func Resume(r Receipt) (*Upload, error) {
	a, err := locate(r.Location)
	if err != nil {
		return nil, err
	}
	u := &Upload{address: a, id: r.ID}
	for i, tag := range r.ETags {
		u.parts = append(u.parts, minio.CompletePart{PartNumber: i + 1, ETag: tag})
	}
	return u, nil
}
