<?php

namespace App\Entity;

use Doctrine\ORM\Mapping as ORM;

#[ORM\Entity, ORM\Table('orders')]
class Order
{
    public function __construct(#[ORM\Id, ORM\Column] public int $id, #[ORM\Column] public string $customer)
    {
    }
}
